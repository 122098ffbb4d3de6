package outage

import (
	"context"
	"net"
	"sync"
	"testing"
)

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// A network makes one listener and a way to reach it.
type network func(t *testing.T) (net.Listener, dialFunc)

func loopback(t *testing.T) (net.Listener, dialFunc) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener, new(net.Dialer).DialContext
}

// inMemory has no sockets, which would keep fake time from passing.
func inMemory(*testing.T) (net.Listener, dialFunc) {
	l := &pipeListener{accepted: make(chan net.Conn), closed: make(chan struct{})}
	return l, l.dial
}

type pipeListener struct {
	accepted chan net.Conn
	closed   chan struct{}
	once     sync.Once
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.accepted <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }
