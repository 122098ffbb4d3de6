package history

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/test/differential/internal/subject"
)

// poison is the value on which the transform, and a reflector's store, fail.
const poison = "bad"

var errPoison = errors.New("bad value")

var identities = [...]struct{ namespace, name string }{{"m", "a"}, {"m", "b"}, {"m", "c"}, {"n", "a"}, {"n", "d"}, {"", "e"}}

func (c Change) object() *corev1.ConfigMap {
	id := identities[c.Object]
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: id.namespace, Name: id.name}, Data: map[string]string{"v": c.Value}}
}

func (c Change) String() string {
	if c.Value == "" {
		return "delete " + keyOf(c.object())
	}
	return keyOf(c.object()) + "=" + c.Value
}

func keyOf(object *corev1.ConfigMap) string {
	if object.Namespace == "" {
		return object.Name
	}
	return object.Namespace + "/" + object.Name
}

func revisionOf(version string) int {
	revision, _ := strconv.Atoi(version)
	return revision
}

// describe writes an object as key@version=value. A star marks a transformed one.
func describe(obj any) string {
	object, ok := obj.(*corev1.ConfigMap)
	if !ok || object == nil {
		return fmt.Sprintf("%T", obj)
	}
	return keyOf(object) + "@" + object.ResourceVersion + "=" + object.Data["v"] + object.Data["mark"]
}

func describeAll(objects []any, sorted bool) string {
	texts := make([]string, len(objects))
	for i, object := range objects {
		texts[i] = describe(object)
	}
	if sorted {
		slices.Sort(texts)
	}
	return "[" + strings.Join(texts, " ") + "]"
}

// transform returns a marked copy. It is idempotent, as upstream requires.
func transform(obj any) (any, error) {
	object := obj.(*corev1.ConfigMap).DeepCopy()
	if object.Data["v"] == poison {
		return nil, errPoison
	}
	object.Data["mark"] = "*"
	return object, nil
}

var indexNames = [...]string{"namespace", "value", "both", "only x"}

// indexer returns an index that gives an object one value, two, or perhaps none.
func indexer(name string) subject.Indexers {
	return subject.Indexers{name: func(obj any) ([]string, error) {
		object := obj.(*corev1.ConfigMap)
		value := object.Data["v"] + object.Data["mark"]
		switch {
		case name == "namespace":
			return []string{object.Namespace}, nil
		case name == "both":
			return []string{object.Name, value}, nil
		case name == "value" || object.Data["v"] == "x":
			return []string{value}, nil
		}
		return nil, nil
	}}
}

// garbage returns an event that a reflector logs and skips.
func garbage(n int, version string) watch.Event {
	meta := metav1.ObjectMeta{Namespace: "m", Name: "a", UID: types.UID(version), ResourceVersion: version}
	switch n {
	case 0:
		return watch.Event{Type: watch.Added, Object: &corev1.Secret{ObjectMeta: meta}}
	case 1:
		return watch.Event{Type: watch.Bookmark, Object: &corev1.Secret{ObjectMeta: meta}}
	case 2:
		return watch.Event{Type: watch.Modified, Object: &metav1.Status{}}
	default:
		return watch.Event{Type: "UNKNOWN", Object: &corev1.ConfigMap{ObjectMeta: meta}}
	}
}

func inHalfShard(object *corev1.ConfigMap) bool {
	matches, _ := subject.HalfShard.Matches(object)
	return matches
}
