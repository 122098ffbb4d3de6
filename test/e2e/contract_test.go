package e2e

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/reinform/internal/fakeserver"
)

// The differential tests are only as true as their fake server, so one script runs on it and on a
// real one.
func TestServerContract(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]fakeserver.Config{"fake": {}, "fake without streaming": {NoStreaming: true}} {
		t.Run(name, func(t *testing.T) { checkContract(probe{t, fake{fakeserver.New(config), config}}) })
	}
	t.Run("real", func(t *testing.T) { checkContract(probe{t, startCluster(t, quickCompaction)}) })
}

type options = metav1.ListOptions

const (
	exact        = metav1.ResourceVersionMatchExact
	notOlderThan = metav1.ResourceVersionMatchNotOlderThan

	future   = "1000000000"
	tooLarge = "504 Timeout too large"
	expired  = "410 Expired"
	invalid  = "422 Invalid"
	badInput = "400 BadRequest"

	// The objects before and after the script's writes.
	oldState = "a1 b1 c1 d1 e1"
	newState = "a1 b2 c1 e1 f1"
)

func checkContract(p probe) {
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		p.put(p.t, name, "1")
	}
	first := p.expectList("a first page", options{Limit: 2}, "a1 b1 ...")
	expect(p.t, "the count of remaining items", first.RemainingItemCount, new(int64(3)))

	p.put(p.t, "b", "2")
	p.remove(p.t, "d")
	p.put(p.t, "f", "1")
	p.settle(p.t)

	// First what needs the old version, which a real server soon compacts.
	checkOldVersion(p, first)
	checkWatches(p, first.ResourceVersion)
	checkNewestVersion(p, first.ResourceVersion)
	checkBadLists(p, first)
	p.forget(p.t, first.Continue)
	checkForgottenVersion(p, first)
}

func checkOldVersion(p probe, first metav1.ListMeta) {
	old := first.ResourceVersion
	second := p.expectList("a token", options{Limit: 2, Continue: first.Continue}, "c1 d1 ...")
	third := p.expectList("the last token", options{Limit: 2, Continue: second.Continue}, "e1")
	rest := p.expectList("a token and no limit", options{Continue: first.Continue}, "c1 d1 e1")
	page := p.expectList("a version and a limit", options{ResourceVersion: old, Limit: 2}, "a1 b1 ...")
	whole := p.expectList("an exact version", options{ResourceVersion: old, ResourceVersionMatch: exact}, oldState)
	for _, reply := range []metav1.ListMeta{second, third, rest, page, whole} {
		expect(p.t, "the version of a reply from the past", reply.ResourceVersion, old)
	}
}

func checkNewestVersion(p probe, old string) {
	p.expectList("no version", options{}, newState)
	p.expectList("no version and a limit", options{Limit: 2}, "a1 b2 ...")
	p.expectList("a limit that just fits", options{Limit: 5}, newState)
	p.expectList("version 0 and a limit", options{ResourceVersion: "0", Limit: 2}, newState)
	p.expectList("a version and no limit", options{ResourceVersion: old}, newState)
	p.expectList("not older than a version", options{ResourceVersion: old, ResourceVersionMatch: notOlderThan, Limit: 2}, "a1 b2 ...")
	p.expectList("a field selector", options{FieldSelector: "metadata.name=c"}, "c1")
	p.expectList("a label selector", options{LabelSelector: "absent"}, "")
}

func checkBadLists(p probe, first metav1.ListMeta) {
	p.expectList("a token and a version", options{Continue: first.Continue, ResourceVersion: first.ResourceVersion}, badInput)
	p.expectList("a token and a match", options{Continue: first.Continue, ResourceVersion: first.ResourceVersion, ResourceVersionMatch: exact}, invalid)
	p.expectList("a match and no version", options{ResourceVersionMatch: notOlderThan}, invalid)
	p.expectList("a made-up token", options{Continue: "nonsense"}, badInput)
	p.expectList("a future version", options{ResourceVersion: future}, tooLarge)
	p.expectList("a future version and a limit", options{ResourceVersion: future, Limit: 2}, tooLarge, "500")
}

func stream(version string) options {
	return options{ResourceVersion: version, ResourceVersionMatch: notOlderThan, SendInitialEvents: new(true), AllowWatchBookmarks: true, Limit: 2}
}

var (
	initialEvents  = []string{"ADDED a1", "ADDED b2", "ADDED c1", "ADDED e1", "ADDED f1"}
	streamedEvents = slices.Concat(initialEvents, []string{"BOOKMARK end of initial events"})
)

func checkWatches(p probe, old string) {
	p.expectWatch("a watch from a version", options{ResourceVersion: old}, "MODIFIED b2", "DELETED d1", "ADDED f1")
	p.expectWatch("a watch from version 0", options{ResourceVersion: "0"}, initialEvents...)
	p.expectWatch("a watch from no version", options{}, initialEvents...)
	p.expectWatch("a watch that times out", options{ResourceVersion: "0", FieldSelector: "metadata.name=c", TimeoutSeconds: new(int64(1))}, "ADDED c1", "closed")
	if !p.streams() {
		p.expectWatch("a stream", stream(""), "refused "+invalid)
		return
	}
	p.expectWatch("a stream", stream(""), streamedEvents...)
	p.expectWatch("a stream from a version", stream(old), streamedEvents...)
	p.expectWatch("a stream from a future version", stream(future), "ERROR "+tooLarge, "closed")
}

func checkForgottenVersion(p probe, first metav1.ListMeta) {
	old := first.ResourceVersion
	refusal := p.expectList("an expired token", options{Limit: 2, Continue: first.Continue}, expired)
	p.expectList("the inconsistent token", options{Continue: refusal.Continue}, "c1 e1 f1")
	p.expectList("a compacted version and a limit", options{ResourceVersion: old, Limit: 2}, expired)
	p.expectList("a compacted version and no limit", options{ResourceVersion: old}, newState)
	p.expectWatch("a watch from a compacted version", options{ResourceVersion: old}, "ERROR "+expired, "closed")
	if p.streams() {
		p.expectWatch("a stream from a compacted version", stream(old), streamedEvents...)
	}
}
