package reflector

// A Sink is what a reflector keeps current. Resync is called on a goroutine of
// its own. All else is called in order on the goroutine that runs the reflector.
type Sink interface {
	Add(obj any) error
	Update(obj any) error
	Delete(obj any) error
	Bookmark(resourceVersion string) error
	// Reached follows each watch event, unless the watch may still be sending
	// existing objects in no order of resourceVersion.
	Reached(resourceVersion string)
	// Flush ends each watch event. The sink may put off work until then.
	Flush()
	Resync() error
	// NewList starts the sink's next contents. The reflector drops a list that
	// it cannot finish. In a streamed list, a later Put replaces an earlier one
	// of the same object.
	NewList(streamed bool) List
}

// A List collects the objects of one list or streaming list, and shows nothing of
// them until Commit.
type List interface {
	// Put fails a list that is not streamed, unless its error comes from Skip.
	Put(obj any) error
	// Remove is called only on a streamed list.
	Remove(obj any) error
	Len() int
	// Items returns the objects as they would be committed.
	Items() []any
	// Commit makes the list the sink's contents, and ends its use.
	Commit(resourceVersion string) error
}

// Skip marks the error of a Put as concerning that object alone. The reflector
// logs it, shows it in its status, and commits the list without the object.
func Skip(err error) error { return skipped{err} }

type skipped struct{ error }

func (s skipped) Unwrap() error { return s.error }
