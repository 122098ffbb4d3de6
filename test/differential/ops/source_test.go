package ops

import (
	"errors"
	"reflect"
	"strconv"
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// pending returns the events that w has ready, and then "closed" if it is.
func pending(w any) (events []any) {
	for w != nil {
		select {
		case event, open := <-w.(watch.Interface).ResultChan():
			if !open {
				return append(events, "closed")
			}
			events = append(events, event.Type, event.Object)
		default:
			return events
		}
	}
	return nil
}

// sourceObject draws an object for each side, since a source stamps it.
func (p *pair) sourceObject(constructor string) (objects twin) {
	meta := p.thing().ObjectMeta
	for i := range objects {
		objects[i] = map[string]runtime.Object{
			"NewFakeControllerSource":    &thing{ObjectMeta: meta},
			"NewFakePVControllerSource":  &corev1.PersistentVolume{ObjectMeta: meta},
			"NewFakePVCControllerSource": &corev1.PersistentVolumeClaim{ObjectMeta: meta},
		}[constructor]
	}
	return objects
}

func TestFakeControllerSource(t *testing.T) {
	check(t, func(p *pair) {
		constructors := []string{"NewFakeControllerSource", "NewFakePVControllerSource", "NewFakePVCControllerSource"}
		constructor := oneOf(p, "source", constructors...)
		source := p.construct(nil, constructor)
		p.settle = synctest.Wait
		var watches []twin
		events := func() {
			p.compare("events", func(s *side) string {
				var all []any
				for _, w := range watches {
					all = append(all, pending(w[s.index]))
				}
				return show(all, false)
			})
		}
		defer func() {
			for _, s := range p.sides {
				s.do(source, "Shutdown")
			}
			if !p.Failed() {
				events()
			}
		}()

		last := p.sourceObject(constructor)
		object := func() twin {
			if !p.rarely("same pointer") {
				last = p.sourceObject(constructor)
			}
			return last
		}
		all := steps{
			"Change": func() {
				event := fields{"Type": oneOf(p, "type", watch.Added, watch.Deleted, watch.Bookmark), "Object": object()}
				if p.rarely("no metadata") {
					event["Object"] = &metav1.Status{}
				}
				p.call(source, "Change", event, oneOf(p, "probability", 1.0, 0.0))
			},
			"List": func() {
				p.compare("List", func(s *side) string {
					results := s.do(source, "List", metav1.ListOptions{Limit: 1})
					return show(results[1], false) + show(results[0], true)
				})
			},
			"ListError":  func() { p.set(source, fields{"ListError": oneOf(p, "error", nil, errors.New("failed"))}) },
			"ResetWatch": func() { p.call(source, "ResetWatch") },
			"Watch": func() {
				from := oneOf(p, "from", strconv.Itoa(p.upTo("version", 20)), p.version())
				watches = append(watches, p.construct(source, "Watch", metav1.ListOptions{ResourceVersion: from}))
			},
			"": func() {
				events()
				p.compare("Items", func(s *side) string {
					return show(reflect.ValueOf(source[s.index]).Elem().FieldByName("Items").Interface(), false)
				})
			},
		}
		for _, method := range []string{"Add", "Modify", "Delete", "AddDropWatch", "ModifyDropWatch", "DeleteDropWatch"} {
			all[method] = func() { p.call(source, method, object()) }
		}
		p.repeat(all)
	})
}
