//go:build since_v38

package listwatch

import "k8s.io/apimachinery/pkg/watch"

// A filtered watch passes on some events of another. Unlike watch.Filter, it
// leaves no goroutine behind when it is stopped with an event unread.
type filtered struct {
	*watch.ProxyWatcher
	whole watch.Interface
}

func filter(whole watch.Interface, keep func(watch.Event) bool) watch.Interface {
	out := make(chan watch.Event)
	f := &filtered{watch.NewProxyWatcher(out), whole}
	go func() {
		defer close(out)
		for in := whole.ResultChan(); ; {
			select {
			case <-f.StopChan():
				return
			case e, open := <-in:
				if !open {
					return
				}
				if keep(e) {
					select {
					case out <- e:
					case <-f.StopChan():
					}
				}
			}
		}
	}()
	return f
}

func (f *filtered) Stop() {
	f.ProxyWatcher.Stop()
	f.whole.Stop()
}

// Unwrap lets a reflector see what kind of watch this is.
func (f *filtered) Unwrap() watch.Interface { return f.whole }
