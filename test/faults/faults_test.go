package faults

// A fault replaces text that occurs once in a file of the library. In the new text, FAULT is a
// condition that holds only while this fault is chosen, and OLD is the replaced text.
type fault struct {
	name      string
	file      string
	old, with string
	paged     bool // only a history with a page policy can show it
}

var faults = []fault{
	{
		name: "a tombstone is dropped",
		file: "cache/staging.go", old: "; !listed &&", with: "OLD !(FAULT && i == 1) &&",
	},
	{
		name: "two objects of a list are swapped",
		file: "cache/staging.go", old: "key, obj := l.at(i)", with: "OLD; if FAULT && i < 2 && l.Len() > 1 { key, obj = l.at(1 - i) }",
	},
	{
		name: "two queued events are swapped",
		file: "internal/fanout/batch.go", old: "func (b *batch) runEvents() {",
		with: "OLD; if FAULT && len(b.events) > 1 { b.events = append([]Event{b.events[1], b.events[0]}, b.events[2:]...) }",
	},
	{
		name: "tombstones come after the rest of a relist",
		file: "cache/informer_sink.go", old: "informer.hub.AppendAll(first)", with: "if FAULT { first, second = second, first }; OLD",
	},
	{
		name: "a relist asks for any version",
		file: "reflector/plan.go", old: "t.resourceVersion = p.resourceVersion", with: `OLD; if FAULT { t.resourceVersion = "0" }`,
	},
	{
		name: "a stream keeps an expired version",
		file: "reflector/plan.go", old: `options.ResourceVersion = ""`, with: "if !FAULT { OLD }",
	},
	{
		name: "a bookmark does not reach the store",
		file: "reflector/watch.go", old: "err = w.sink.Bookmark(resourceVersion)", with: "if !FAULT { OLD }",
	},
	{
		name: "an update leaves an index stale",
		file: "internal/table/index.go", old: "if x.holds(slot, values)", with: "OLD || FAULT && len(x.seats(slot)) == 1",
	},
	{
		name: "an informer is synced once its first page has come",
		file: "cache/shared_informer.go", old: "return isClosed(s.synced)",
		with: "OLD || FAULT && s.monitor.Status().List.Pages > 0 && s.monitor.Status().Phase == reflector.PhaseListing && s.LastSyncResourceVersion() == \"\"",
	},
	{
		name: "a handler is synced before its callbacks",
		file: "cache/registration.go", old: "return r.subscription.HasSynced()", with: "OLD || FAULT && r.informer.HasSynced()",
	},
	{
		name: "a relist counts as the initial list",
		file: "cache/informer_sink.go", old: "addKind(initial)", with: "addKind(initial || FAULT)",
	},
	{
		name: "every handler gets every resync",
		file: "cache/resync.go", old: "SetSyncing(due)", with: "SetSyncing(due || FAULT)",
	},
	{
		name: "a delete carries the cached object",
		file: "cache/informer_sink.go", old: "case change.Object == nil:", with: "case change.Object == nil || FAULT && existed:",
	},
	{
		name: "there is no pause after a panic",
		file: "internal/fanout/batch.go", old: "wanted && b.pauseEnded != nil", with: "OLD && !FAULT",
	},
	{
		name: "a 429 causes a relist",
		file: "reflector/plan.go", old: "case apierrors.IsTooManyRequests(err)", with: "OLD && !FAULT",
	},
	{
		name: "the backoff does not grow",
		file: "reflector/backoff.go", old: "return b.current.Step()", with: "if FAULT { b.current = b.initial }; OLD",
	},
	{
		name: "a watcher is not stopped",
		file: "reflector/watch.go", old: "defer w.watcher.Stop()", with: "if !FAULT { OLD }",
	},
	{
		name: "the error handler misses 410s",
		file: "reflector/run.go", old: "s.options.OnError(s.ctx, s.Reflector, err)", with: "if !FAULT || !isExpired(err) { OLD }",
	},
	{
		name: "the queue's depth is left at one",
		file: "cache/informer_sink.go", old: "s.metrics.depth.Set(0)", with: "if !FAULT { OLD }",
	},
	{
		name: "a page policy drops its limit when a token expires", paged: true,
		file: "reflector/list.go", old: "options.Limit = l.tries.limit", with: "OLD; if FAULT && isExpired(l.monitor.Status().LastError) { options.Limit = 0 }",
	},
	{
		name: "a restarted list keeps the version of its first try", paged: true,
		file: "reflector/list.go", old: "l.resourceVersion = header.GetResourceVersion()", with: `if !FAULT || l.resourceVersion == "" { OLD }`,
	},
}
