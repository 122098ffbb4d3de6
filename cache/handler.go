package cache

// ResourceEventHandler is told about the changes to an informer's store, one
// at a time and in order. The objects are shared with the store and with other
// handlers, so nothing reachable from them may be modified.
type ResourceEventHandler interface {
	// OnAdd reports a new object. isInInitialList is true for the objects that
	// the handler must see before it counts as synced.
	OnAdd(obj any, isInInitialList bool)
	// OnUpdate reports a new state of an object. A relist or a resync calls it
	// for unchanged objects too, and one call may span several changes.
	OnUpdate(oldObj, newObj any)
	// OnDelete reports a removal. obj is the object's last state, or a
	// [DeletedFinalStateUnknown] if only a relist revealed that it was gone.
	OnDelete(obj any)
}

// ResourceEventHandlerFuncs makes a [ResourceEventHandler] out of functions.
// Events whose function is nil are ignored.
type ResourceEventHandlerFuncs struct {
	AddFunc    func(obj any)
	UpdateFunc func(oldObj, newObj any)
	DeleteFunc func(obj any)
}

// OnAdd passes obj to AddFunc.
func (r ResourceEventHandlerFuncs) OnAdd(obj any, isInInitialList bool) {
	callWithOne(r.AddFunc, obj)
}

// OnUpdate passes both objects to UpdateFunc.
func (r ResourceEventHandlerFuncs) OnUpdate(oldObj, newObj any) {
	callWithTwo(r.UpdateFunc, oldObj, newObj)
}

// OnDelete passes obj to DeleteFunc.
func (r ResourceEventHandlerFuncs) OnDelete(obj any) {
	callWithOne(r.DeleteFunc, obj)
}

// ResourceEventHandlerDetailedFuncs is a [ResourceEventHandlerFuncs] whose
// AddFunc also learns whether the object belongs to the initial list.
type ResourceEventHandlerDetailedFuncs struct {
	AddFunc    func(obj any, isInInitialList bool)
	UpdateFunc func(oldObj, newObj any)
	DeleteFunc func(obj any)
}

// OnAdd passes its arguments to AddFunc.
func (r ResourceEventHandlerDetailedFuncs) OnAdd(obj any, isInInitialList bool) {
	callWithTwo(r.AddFunc, obj, isInInitialList)
}

// OnUpdate passes both objects to UpdateFunc.
func (r ResourceEventHandlerDetailedFuncs) OnUpdate(oldObj, newObj any) {
	callWithTwo(r.UpdateFunc, oldObj, newObj)
}

// OnDelete passes obj to DeleteFunc.
func (r ResourceEventHandlerDetailedFuncs) OnDelete(obj any) {
	callWithOne(r.DeleteFunc, obj)
}

func callWithOne[A any](optional func(A), a A) {
	if optional != nil {
		optional(a)
	}
}

func callWithTwo[A, B any](optional func(A, B), a A, b B) {
	if optional != nil {
		optional(a, b)
	}
}

// FilteringResourceEventHandler shows Handler only the objects that FilterFunc
// accepts. FilterFunc must not modify them, and is also given tombstones.
type FilteringResourceEventHandler struct {
	FilterFunc func(obj any) bool
	Handler    ResourceEventHandler
}

// OnAdd forwards the event if obj is accepted.
func (r FilteringResourceEventHandler) OnAdd(obj any, isInInitialList bool) {
	if r.FilterFunc(obj) {
		r.Handler.OnAdd(obj, isInInitialList)
	}
}

// OnUpdate forwards an update if both states are accepted, an add if only the
// new one is, and a delete of the old one if only that is.
func (r FilteringResourceEventHandler) OnUpdate(oldObj, newObj any) {
	switch is, was := r.FilterFunc(newObj), r.FilterFunc(oldObj); {
	case was && is:
		r.Handler.OnUpdate(oldObj, newObj)
	case was:
		r.Handler.OnDelete(oldObj)
	case is:
		r.Handler.OnAdd(newObj, false)
	}
}

// OnDelete forwards the event if obj is accepted.
func (r FilteringResourceEventHandler) OnDelete(obj any) {
	if r.FilterFunc(obj) {
		r.Handler.OnDelete(obj)
	}
}
