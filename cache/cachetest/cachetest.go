// Package cachetest helps tests find handlers that were left on informers.
package cachetest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/reinform/cache"
)

// patience is how long a removal may take. That of a handler whose context has
// ended runs on another goroutine.
const patience = time.Second

// VerifyNoHandlers fails the test if any of the informers still has a handler
// after a moment's wait, and says where each was registered. Call it while the
// informers run: a stopped one has no handlers.
func VerifyNoHandlers(t testing.TB, informers ...cache.SharedInformer) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for delay := time.Millisecond; ; delay *= 2 {
		left, err := handlersOf(informers)
		switch {
		case err != nil:
			t.Errorf("cannot look for handlers: %v", err)
		case len(left) == 0:
		case time.Now().Before(deadline):
			time.Sleep(delay)
			continue
		default:
			t.Errorf("handlers left behind:\n%s", strings.Join(left, "\n"))
		}
		return
	}
}

func handlersOf(informers []cache.SharedInformer) (lines []string, err error) {
	for _, informer := range informers {
		status, err := cache.StatusOf(informer)
		if err != nil {
			return nil, err
		}
		for _, handler := range status.Handlers {
			lines = append(lines, fmt.Sprintf("%s on %s, registered at %s", handler.Name, status.Name, handler.RegisteredAt))
		}
	}
	return lines, nil
}
