package decode

import (
	"io"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
)

// minRead is the least room that is offered to a read of the body.
const minRead = 512

// jsonFramer frames one stream with its reader, and writes as the stock framer does.
type jsonFramer struct {
	runtime.Framer
	reader *frameReader
}

func (f jsonFramer) NewFrameReader(body io.ReadCloser) io.ReadCloser {
	if f.reader.body != nil {
		return f.Framer.NewFrameReader(body)
	}
	f.reader.body = body
	return f.reader
}

// frameReader splits a body into JSON objects, one for each Read. As with the stock framer, an object
// that does not fit comes in parts, with io.ErrShortBuffer. At the first thing that is not a valid
// object, be it only the end of the body, it leaves the rest to the stock framer for good.
type frameReader struct {
	body io.ReadCloser

	buffer []byte
	next   int    // where in buffer the next frame begins
	unread []byte // the part of the current frame that Read has yet to return

	// The current frame, if this reader has checked it. Else both are zero.
	frameSize, frameMembers int

	stock io.Reader
}

func (r *frameReader) Read(into []byte) (int, error) {
	if r.stock == nil && len(r.unread) == 0 {
		r.findFrame()
	}
	if r.stock != nil {
		return r.stock.Read(into)
	}
	n := copy(into, r.unread)
	if r.unread = r.unread[n:]; len(r.unread) > 0 {
		return n, io.ErrShortBuffer
	}
	r.unread = nil
	return n, nil
}

// Close may be called during a Read.
func (r *frameReader) Close() error { return r.body.Close() }

// findFrame sets either unread or stock.
func (r *frameReader) findFrame() {
	var (
		s       scanner
		scanned int // bytes of the frame
		readErr error
	)
	for {
		if scanned == 0 {
			r.next = skipSpace(r.buffer, r.next)
		}
		frame, v := r.buffer[r.next:], incomplete
		if len(frame) > 0 {
			if v = unusual; frame[0] == '{' {
				scanned, v = s.scan(frame, scanned)
			}
		}
		switch {
		case v == complete:
			// An error that came with the frame's last bytes will come again with the next read.
			r.unread, r.next = frame[:scanned], r.next+scanned
			r.frameSize, r.frameMembers = scanned, s.commas+1
			return
		case v == unusual || readErr != nil:
			r.stock = json.Framer.NewFrameReader(io.NopCloser(&replay{frame, readErr, r.body}))
			r.buffer, r.frameSize, r.frameMembers = nil, 0, 0
			return
		}
		readErr = r.fill()
	}
}

// fill drops the frames that have been returned, and reads from the body once.
func (r *frameReader) fill() error {
	if r.next > 0 {
		r.buffer = r.buffer[:copy(r.buffer, r.buffer[r.next:])]
		r.next = 0
	}
	held := len(r.buffer)
	if cap(r.buffer)-held < minRead {
		r.buffer = append(make([]byte, 0, 2*cap(r.buffer)+minRead), r.buffer...)
	}
	n, err := r.body.Read(r.buffer[held:cap(r.buffer)])
	r.buffer = r.buffer[:held+n]
	return err
}

// replay repeats what a body has already returned, bytes and then perhaps an error, and goes on
// with the body.
type replay struct {
	data []byte
	err  error
	body io.Reader
}

func (r *replay) Read(into []byte) (int, error) {
	switch {
	case len(r.data) > 0:
		n := copy(into, r.data)
		if r.data = r.data[n:]; len(r.data) == 0 {
			r.data = nil
		}
		return n, nil
	case r.err != nil:
		return 0, r.err
	}
	return r.body.Read(into)
}
