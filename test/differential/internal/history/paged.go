package history

import (
	"fmt"
	"time"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/subject"
)

// connectPaged serves a history in which the two sides send different requests. It takes each to an
// open watch at the same instant. The step's fault strikes ours alone, at page N, and its changes
// happen after the first reply, which for ours is between pages.
func (r *replay) connectPaged(step Step) {
	request, _ := r.connection()
	if request == nil {
		return
	}
	if step.Fault != "" && request.Verb != fakeserver.VerbWatch {
		r.do(fmt.Sprintf("fail page %d of ours with %s", step.N, step.Fault), func() { r.failPage(step.N, step.Fault) })
		longest := r.backoff.jittered(r.backoff.shape.Cap) + time.Second
		r.pass("wait for the page's retry", longest, r.expireToken)
		r.pass("wait for the retry", longest, func() { r.backoff.waiting = false })
	}
	changes := r.withoutFailingDeletes(step.Changes)
	r.do(fmt.Sprint("connect, and meanwhile write ", changes), func() {
		r.shuffle()
		for range maxRequests {
			request, _ := r.connection()
			if request == nil {
				break
			}
			r.answer(request, nil, -1)
			if request.Verb != fakeserver.VerbStream || !r.setup.Server.NoStreaming {
				r.apply(changes)
				changes = nil
			}
			r.settle()
		}
	})
}

// failPage answers up to n pages, never the last, and fails the next. A token is made to expire for real.
func (r *replay) failPage(n int, fault Fault) {
	// Both sides must sort alike, though only ours has begun a list.
	defer func() { r.link.listed = revisionOf(r.server.ResourceVersion()) }()
	if !r.kit.Ours() {
		r.compact()
		return
	}
	request, _ := r.connection()
	if request.Verb == fakeserver.VerbStream {
		r.answer(request, faults[Forbidden], -1)
		r.settle()
	}
	for range min(n, r.leastPages()-1) {
		if request, _ = r.connection(); request != nil {
			r.answer(request, nil, -1)
			r.settle()
		}
	}
	r.compact()
	request, _ = r.connection()
	switch {
	case request == nil:
		r.out.add(violation + "the list ended early")
	case fault == Expired && request.Options.Continue != "":
		r.answer(request, nil, -1)
	default:
		r.answer(request, faults[fault], -1)
	}
	r.settle()
}

// expireToken answers a failed page that is asked for again, with the token that has since expired.
func (r *replay) expireToken() {
	if request, _ := r.connection(); request != nil && request.Options.Continue != "" {
		r.answer(request, nil, -1)
	}
}

func (r *replay) leastPages() int {
	if r.setup.Server.IgnoreLimit {
		return 1
	}
	objects := 0
	for _, object := range r.server.Objects() {
		if !r.setup.ServerShards || inHalfShard(object) {
			objects++
		}
	}
	size := int(r.setup.Policy.Size)
	return max(1, (objects+size-1)/size)
}

func (r *replay) followsPolicy(request fakeserver.Request) bool {
	o, policy := request.Options, r.setup.Policy
	if r.setup.Sharded && fakeserver.ShardOf(o) != subject.HalfShard.String() {
		return false
	}
	switch request.Verb {
	case fakeserver.VerbStream:
		return policy.PreferStream
	case fakeserver.VerbList:
		least := policy.MinSize
		if least == 0 {
			least = policy.Size
		}
		return o.ResourceVersion == "" && o.ResourceVersionMatch == "" && least <= o.Limit && o.Limit <= policy.Size
	default:
		return true
	}
}
