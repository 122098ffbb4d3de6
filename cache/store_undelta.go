package cache

// UndeltaStore is a [Store] that passes its whole contents to PushFunc after
// each successful write, on the writer's goroutine and under no lock. With
// concurrent writers, PushFunc runs concurrently and may see one state twice.
type UndeltaStore struct {
	Store
	PushFunc func([]any)
}

// NewUndeltaStore returns an empty UndeltaStore.
func NewUndeltaStore(pushFunc func([]any), keyFunc KeyFunc) *UndeltaStore {
	return &UndeltaStore{NewStore(keyFunc), pushFunc}
}

// Add adds obj and pushes the contents.
func (u *UndeltaStore) Add(obj any) error { return u.pushUnless(u.Store.Add(obj)) }

// Update updates obj and pushes the contents.
func (u *UndeltaStore) Update(obj any) error { return u.pushUnless(u.Store.Update(obj)) }

// Delete deletes obj and pushes the contents.
func (u *UndeltaStore) Delete(obj any) error { return u.pushUnless(u.Store.Delete(obj)) }

// Replace makes list the contents and pushes them.
func (u *UndeltaStore) Replace(list []any, resourceVersion string) error {
	return u.pushUnless(u.Store.Replace(list, resourceVersion))
}

func (u *UndeltaStore) pushUnless(err error) error {
	if err == nil {
		u.PushFunc(u.List())
	}
	return err
}
