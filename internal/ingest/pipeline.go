package ingest

import (
	"example.com/reinform/internal/share"
	"example.com/reinform/internal/shrink"
)

// A Pipeline decides what is stored for an object, and under which key. One that
// transforms or filters remembers keys, so each list gets a new Pipeline, which
// then serves the watch that follows the list.
type Pipeline struct {
	// Undecodable, if set, gives an error for an object that only stands in for one
	// that could not be decoded. It must be asked once for each object.
	Undecodable func(obj any) error
	// Transform and Filter may be nil.
	Transform func(obj any) (any, error)
	Filter    func(obj any) bool
	// Key may be nil for a destination that makes its own keys.
	Key func(obj any) (string, error)
	// KeyFirst has Key see an object before Transform does. Filter must then be nil.
	KeyFirst bool
	// CustomKey says that Key gives something other than namespace/name.
	CustomKey bool
	// Sharer, if set, makes objects share their equal parts. It needs Key and Cache.
	Sharer *share.Sharer
	Cache  Cache

	// keys finds a stored object when its next state cannot be keyed, because it
	// cannot be decoded or transformed, or the key function was not written for what
	// the filter rejects. It leaves out an object that is stored under its own namespace/name.
	keys shrink.Map[identity, string]
}

// A Cache is where the objects of a Pipeline end up.
type Cache interface {
	Get(key string) (obj any, exists bool)
	Len() int
}

// An Action is what the destination is to do with an Item.
type Action uint8

// The actions.
const (
	Ignore Action = iota // no state of the object was ever stored
	Store
	Remove // if it is there
)

// An Item is an object that has been through a Pipeline.
type Item struct {
	Action Action
	Key    string
	Object any // as the transform left it
}

// Prepare takes an object that was added or updated. After an error the action is Ignore.
func (p *Pipeline) Prepare(obj any) (Item, error) {
	if err := p.undecodable(obj); err != nil {
		return Item{}, err
	}
	return p.prepareDecoded(obj, 0)
}

// prepareDecoded is also told how many objects the list has so far.
func (p *Pipeline) prepareDecoded(obj any, listed int) (Item, error) {
	id := p.identify(obj)
	item, err := p.prepare(id, obj)
	if item.Action != Store {
		return item, err
	}
	p.remember(id, item.Key)
	if p.Sharer != nil {
		previous, _ := p.Cache.Get(item.Key)
		item.Object = p.Sharer.Share(item.Object, previous, max(p.Cache.Len(), listed))
	}
	return item, nil
}

// PrepareDelete takes the last state of a deleted object. If that cannot be decoded
// or transformed, the action may still be Remove, and Object is then nil.
func (p *Pipeline) PrepareDelete(obj any) (item Item, err error) {
	id := p.identify(obj)
	if p.undecodable(obj) == nil {
		if item, err = p.prepare(id, obj); err == nil {
			if item.Action == Store {
				item.Action = Remove
				p.forget(id, item.Key)
			}
			return item, nil
		}
	}
	item = p.removal(id, obj)
	item.Object = nil
	return item, err
}

func (p *Pipeline) undecodable(obj any) error {
	if p.Undecodable == nil {
		return nil
	}
	return p.Undecodable(obj)
}

func (p *Pipeline) prepare(id identity, obj any) (item Item, err error) {
	if p.Key != nil && p.KeyFirst {
		item.Key, err = p.Key(obj)
	}
	if err == nil && p.Transform != nil {
		obj, err = p.Transform(obj)
	}
	if err == nil && p.Filter != nil && !p.Filter(obj) {
		return p.removal(id, obj), nil
	}
	if err == nil && p.Key != nil && !p.KeyFirst {
		item.Key, err = p.Key(obj)
	}
	if err != nil {
		return Item{}, err
	}
	item.Action, item.Object = Store, obj
	return item, nil
}

// removal is for an object that is not to be stored, though an earlier state may have been.
func (p *Pipeline) removal(id identity, obj any) Item {
	key, ok := p.storedKey(id, obj)
	if !ok {
		return Item{Action: Ignore, Object: obj}
	}
	p.forget(id, key)
	return Item{Remove, key, obj}
}
