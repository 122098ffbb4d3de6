package ingest

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
)

// An identity tells apart any two objects that a key function might. It is zero
// for an object without metadata.
type identity struct {
	namespace, name string
	uid             types.UID
}

func identityOf(obj any) identity {
	object, err := meta.Accessor(obj)
	if err != nil {
		return identity{}
	}
	return identity{object.GetNamespace(), object.GetName(), object.GetUID()}
}

// String ends with the UID, after a zero byte.
func (id identity) String() string { return id.namespace + "/" + id.name + "\x00" + string(id.uid) }

// isDefaultKey reports whether key is the namespace/name of id.
func (id identity) isDefaultKey(key string) bool {
	prefix, ok := strings.CutSuffix(key, id.name)
	return ok && strings.TrimSuffix(prefix, "/") == id.namespace
}

// identify returns the identity of an object as it arrives, or zero if p has no need of it.
func (p *Pipeline) identify(obj any) identity {
	if p.Key == nil || p.KeyFirst || p.Transform == nil && (!p.CustomKey || p.Filter == nil && p.Undecodable == nil) {
		return identity{}
	}
	return identityOf(obj)
}

func (p *Pipeline) remember(id identity, key string) {
	if id != (identity{}) && (p.CustomKey || !id.isDefaultKey(key)) {
		p.keys.Set(id, key)
	} else if len(p.keys.Entries) > 0 {
		p.keys.Take(id)
	}
}

func (p *Pipeline) forget(id identity, key string) {
	if remembered, ok := p.keys.Entries[id]; ok && remembered == key {
		p.keys.Take(id)
	}
}

// storedKey returns the key under which an earlier state of obj may be stored.
// Without a UID, as from a fake, several objects can have one identity, so the
// key function has the first word.
func (p *Pipeline) storedKey(id identity, obj any) (string, bool) {
	remembered, known := p.keys.Entries[id]
	if !known && id.uid != "" && p.CustomKey {
		// Every custom key is remembered, so the one that obj would get can only be another object's.
		if remembered, known = p.keys.Entries[identity{id.namespace, id.name, ""}]; !known {
			return "", false
		}
		id.uid = ""
	}
	if !known || id.uid == "" {
		if key, ok := p.tryKey(obj); ok {
			return key, true
		}
	}
	return remembered, known
}

// tryKey survives a key function that was not written for this object.
func (p *Pipeline) tryKey(obj any) (key string, ok bool) {
	defer func() { _ = recover() }()
	key, err := p.Key(obj)
	return key, err == nil
}
