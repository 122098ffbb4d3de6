package history

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/sharding"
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
	meta := metav1.ObjectMeta{Namespace: "m", Name: "a", UID: "uid-2", ResourceVersion: version}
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

// shard holds about half of the UIDs that the server gives out. Their hashes share their first digits
// among UIDs of one length, so it is many narrow ranges and not one wide one.
var shard = func() sharding.Selector {
	var ranges []sharding.ShardRangeRequirement
	for _, uids := range [][2]string{{"uid-2", "uid-5"}, {"uid-10", "uid-15"}, {"uid-20", "uid-35"}} {
		bounds := []string{"0x" + sharding.HashField(uids[0]), "0x" + sharding.HashField(uids[1])}
		slices.Sort(bounds)
		ranges = append(ranges, sharding.ShardRangeRequirement{Key: "object.metadata.uid", Start: bounds[0], End: bounds[1]})
	}
	return sharding.NewSelector(ranges...)
}()
