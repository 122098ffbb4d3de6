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
		file: "internal/ingest/changes.go", old: "; !listed &&", with: "OLD !(FAULT && old.Len() > 1) &&",
	},
	{
		name: "two objects of a list are swapped",
		file: "internal/table/snapshot.go", old: "for i, key := range s.keys.run(first) {",
		with: "OLD; if FAULT && i < 2 && len(objects) > 1 { i = 1 - i; key = s.keys.run(first)[i] }",
	},
	{
		name: "two queued events are swapped",
		file: "internal/fanout/worker.go", old: "w.batch = s.backlog.take(w.batch, limit)",
		with: "OLD; if FAULT && len(w.batch) > 1 { w.batch[0], w.batch[1] = w.batch[1], w.batch[0] }",
	},
	{
		name: "tombstones come after the rest of a relist",
		file: "cache/informer_sink.go", old: "initial, s.queueing.InOrder", with: "OLD != FAULT",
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
		file: "internal/table/index.go", old: "return x.valueOf(m) == value", with: "OLD || FAULT",
	},
	{
		name: "an informer is synced once its first page has come",
		file: "cache/informer_shared.go", old: "return s.hasSynced.Load()",
		with: "OLD || FAULT && s.monitor.Status().List.Pages > 0 && s.monitor.Status().Phase == reflector.PhaseListing && s.LastSyncResourceVersion() == \"\"",
	},
	{
		name: "a handler is synced before its callbacks",
		file: "cache/handler_registration.go", old: "return r.subscription.HasSynced()", with: "OLD || FAULT && r.informer.HasSynced()",
	},
	{
		name: "a relist counts as the initial list",
		file: "cache/informer_sink.go", old: "list, old, initial", with: "OLD || FAULT",
	},
	{
		name: "every handler gets every resync",
		file: "cache/handler_resync.go", old: "SetSyncing(due)", with: "SetSyncing(due || FAULT)",
	},
	{
		name: "a delete carries the cached object",
		file: "cache/handler_publish.go", old: "if final == nil", with: "OLD || FAULT && existed",
	},
	{
		name: "there is no pause after a panic",
		file: "internal/fanout/worker.go", old: "if s.panicked {", with: "if s.panicked && !FAULT {",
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
