package decode

import (
	"bytes"
	"math/bits"
	"sync"
)

// buffers holds spare buffers of up to 4 MiB. Those at index i have a capacity of 1<<i.
var buffers [23]sync.Pool

// copyOfObject copies an event's object out of its frame. It cannot stay there: since v0.38,
// client-go reads the next frames while it decodes.
func (r *response) copyOfObject(object []byte) []byte {
	class := bits.Len(uint(len(object) - 1))
	if !r.reusesBuffers || class >= len(buffers) {
		return bytes.Clone(object)
	}
	if spare, ok := buffers[class].Get().(*[]byte); ok {
		return append((*spare)[:0], object...)
	}
	return append(make([]byte, 0, 1<<class), object...)
}

// releaseBuffer gives up a buffer to which nothing refers any more.
func releaseBuffer(buffer []byte) {
	if class := bits.Len(uint(cap(buffer) - 1)); class < len(buffers) && cap(buffer) == 1<<class {
		buffers[class].Put(&buffer)
	}
}
