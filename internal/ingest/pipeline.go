package ingest

import "example.com/reinform/internal/shrink"

// A Pipeline decides what is stored for an object, and under which key. One that
// transforms or filters remembers keys, so each list gets a new Pipeline, which
// then serves the watch that follows the list.
type Pipeline struct {
	// Transform and Filter may be nil.
	Transform func(obj any) (any, error)
	Filter    func(obj any) bool
	// Key may be nil for a destination that makes its own keys.
	Key func(obj any) (string, error)
	// KeyFirst has Key see an object before Transform does. Filter must then be nil.
	KeyFirst bool
	// CustomKey says that Key gives something other than namespace/name.
	CustomKey bool

	// keys finds a stored object when its next state cannot be keyed, because the
	// transform fails or the key function was not written for what the filter
	// rejects. It leaves out an object that is stored under its own namespace/name.
	keys shrink.Map[identity, string]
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

// Prepare takes an object that was listed, added or updated. After an error the action is Ignore.
func (p *Pipeline) Prepare(obj any) (Item, error) {
	id := p.identify(obj)
	item, err := p.prepare(id, obj)
	if item.Action == Store {
		p.remember(id, item.Key)
	}
	return item, err
}

// PrepareDelete takes the last state of a deleted object. The action may be
// Remove even after an error, and Object is then nil.
func (p *Pipeline) PrepareDelete(obj any) (Item, error) {
	id := p.identify(obj)
	item, err := p.prepare(id, obj)
	switch {
	case err != nil:
		item = p.removal(id, obj)
		item.Object = nil
	case item.Action == Store:
		item.Action = Remove
		p.forget(id, item.Key)
	}
	return item, err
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
