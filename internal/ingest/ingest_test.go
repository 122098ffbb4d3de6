package ingest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.uber.org/goleak"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"example.com/reinform/internal/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// object reads "name/uid=state".
func object(text string) *metav1.ObjectMeta {
	id, state, _ := strings.Cut(text, "=")
	name, uid, _ := strings.Cut(id, "/")
	return &metav1.ObjectMeta{Name: name, UID: types.UID(uid), GenerateName: state}
}

func stateOf(obj any) string { return obj.(*metav1.ObjectMeta).GenerateName }

func byName(obj any) (string, error) { return obj.(*metav1.ObjectMeta).Name, nil }

// picky keys objects by their state, and has a state that each of its steps refuses.
func picky() *Pipeline {
	return &Pipeline{
		CustomKey: true,
		Key:       func(obj any) (string, error) { return stateOf(obj), nil },
		Filter:    func(obj any) bool { return stateOf(obj) != "filtered" },
		Transform: func(obj any) (any, error) {
			if stateOf(obj) == "refused" {
				return nil, errors.New("refused")
			}
			return obj, nil
		},
		Undecodable: func(obj any) error {
			if stateOf(obj) == "undecodable" {
				return errors.New("undecodable")
			}
			return nil
		},
	}
}

func describe(item Item, err error) string {
	return fmt.Sprintf("%s %q object=%t %v", [...]string{"ignore", "store", "remove"}[item.Action], item.Key, item.Object != nil, err)
}

func TestPipelineFindsWhatItStored(t *testing.T) {
	for state, want := range map[string][4]string{
		"key":         {`store "key" object=true <nil>`, `remove "key" object=true <nil>`, `store "key" object=true <nil>`, `remove "key" object=true <nil>`},
		"filtered":    {`remove "key" object=true <nil>`, `remove "key" object=true <nil>`, `ignore "" object=true <nil>`, `ignore "" object=true <nil>`},
		"refused":     {`ignore "" object=false refused`, `remove "key" object=false refused`, `ignore "" object=false refused`, `ignore "" object=false refused`},
		"undecodable": {`ignore "" object=false undecodable`, `remove "key" object=false <nil>`, `ignore "" object=false undecodable`, `ignore "" object=false <nil>`},
	} {
		// An update and a delete, of the stored object and then of another.
		for i, id := range []string{"a/1", "a/1", "b/2", "b/2"} {
			p := picky()
			if _, err := p.Prepare(object("a/1=key")); err != nil {
				t.Fatal(err)
			}
			step := []func(any) (Item, error){p.Prepare, p.PrepareDelete}[i%2]
			item, err := step(object(id + "=" + state))
			if got := describe(item, err); got != want[i] {
				t.Errorf("case %d of %s: got %s, want %s", i, state, got, want[i])
			}
			if _, remembered := p.keys.Entries[identityOf(object(id))]; item.Action == Remove && remembered {
				t.Errorf("case %d of %s: the key is still remembered", i, state)
			}
		}
	}
}

func TestOnlyChangedKeysAreRemembered(t *testing.T) {
	p := &Pipeline{Key: byName, Transform: func(obj any) (any, error) {
		obj.(*metav1.ObjectMeta).Name += stateOf(obj)
		return obj, nil
	}}
	for _, step := range []struct {
		object     string
		remembered int
	}{{"a/1=", 0}, {"b/2=x", 1}, {"b/2=", 0}} {
		if _, err := p.Prepare(object(step.object)); err != nil || len(p.keys.Entries) != step.remembered {
			t.Errorf("after %s: %v, %v", step.object, p.keys.Entries, err)
		}
	}
}

func contents(l *List) string {
	var states []string
	for _, obj := range l.Items() {
		states = append(states, stateOf(obj))
	}
	return fmt.Sprint(l.Len(), states)
}

func TestOnlyAStreamMergesAKeyThatComesTwice(t *testing.T) {
	for name, c := range map[string]struct {
		list *List
		want string
	}{
		"plain":           {&List{Pipeline: new(Pipeline)}, "4 [1 2 3 4]"},
		"for a table":     {&List{Pipeline: &Pipeline{Key: byName}, ForTable: true}, "4 [1 2 3 4]"},
		"stream":          {&List{Pipeline: &Pipeline{Key: byName}, Streamed: true}, "2 [4 2]"},
		"stream, by UIDs": {&List{Pipeline: new(Pipeline), Streamed: true}, "3 [3 2 4]"},
	} {
		if err := c.list.PutAll([]any{object("a/1=1"), object("b/2=2"), object("a/1=3"), object("a/3=4")}); err != nil || contents(c.list) != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, contents(c.list), err, c.want)
		}
	}
}

func TestStreamKeepsTheLastGoodStateUntilItsDelete(t *testing.T) {
	l := &List{Pipeline: picky(), Streamed: true}
	for _, text := range []string{"a/1=a", "b/2=b", "c/3=c", "d/4=d", "a/1=undecodable", "b/2=refused", "c/3=filtered"} {
		_ = l.Put(object(text))
	}
	if got := contents(l); got != "3 [a b d]" {
		t.Errorf("got %s", got)
	}
	if err := errors.Join(l.Remove(object("a/1=undecodable")), l.Remove(object("b/2=refused"))); err != nil || contents(l) != "1 [d]" {
		t.Errorf("got %s, %v", contents(l), err)
	}
	if err := l.Remove(object("e/5=refused")); err == nil {
		t.Error("the refusal of an unknown object was lost")
	}
}

func TestChangesAgainstTheOldContents(t *testing.T) {
	var old table.Rows
	old.Put("a", object("a=old"))
	old.Put("gone", object("gone=old"))
	l := &List{Pipeline: &Pipeline{Key: byName}, ForTable: true}
	if err := l.PutAll([]any{object("a=1"), object("b=2"), object("b=3")}); err != nil {
		t.Fatal(err)
	}
	for oneByOne, want := range map[bool]string{false: "[-gone old>1 +2 +3]", true: "[-gone old>1 +2 2>3]"} {
		var got []string
		for key := range l.Vanished(&old) {
			got = append(got, "-"+key)
		}
		for change := range l.Changes(&old, oneByOne) {
			if change.Existed {
				got = append(got, stateOf(change.Old)+">"+stateOf(change.Object))
			} else {
				got = append(got, "+"+stateOf(change.Object))
			}
		}
		if fmt.Sprint(got) != want {
			t.Errorf("one by one=%t: got %v, want %s", oneByOne, got, want)
		}
	}
}
