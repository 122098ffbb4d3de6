package reflector

import "fmt"

// A PagePolicy bounds the replies to a reflector's lists. The zero value sends
// the requests that client-go sends.
//
// With a Size, every list and relist is a consistent read in pages. That is the
// one kind of list for which all API servers honour a limit.
type PagePolicy struct {
	// Size is the number of items per page.
	Size int64
	// MinSize, if set, makes a page that times out or is too large halve the
	// size, down to this.
	MinSize int64
	// PreferStream tries a streaming list first, and pages only if that fails.
	// It does not override the WatchListClient feature gate.
	PreferStream bool
}

// Validate returns an error that names the first wrong field.
func (p PagePolicy) Validate() error {
	switch {
	case p.Size < 0:
		return fmt.Errorf("invalid page policy: Size is %d, and must not be negative", p.Size)
	case p.MinSize < 0:
		return fmt.Errorf("invalid page policy: MinSize is %d, and must not be negative", p.MinSize)
	case p.MinSize > p.Size:
		return fmt.Errorf("invalid page policy: MinSize is %d, and must not be above Size, which is %d", p.MinSize, p.Size)
	}
	return nil
}

func (p PagePolicy) allowsStream() bool {
	return p.Validate() == nil && (p.Size == 0 || p.PreferStream)
}
