package cachedebug

import (
	"slices"
	"strings"
	"time"

	"example.com/reinform/cache"
	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/decode"
)

// These bound a report, with the limit on informers.
const (
	maxBacklogs    = 50  // handlers that are behind, over all informers
	maxHandlersPer = 10  // for each informer
	maxText        = 300 // bytes of a name
)

// A report is all that one reply shows, in HTML as in JSON. It holds no error and no object. Its JSON
// is a stable format: fields may be added, but none is renamed, dropped or left out, and no list is null.
type report struct {
	Time              time.Time       `json:"time"`
	Version           string          `json:"version"`
	Base              string          `json:"base"`
	Decoder           decoderReport   `json:"decoder"`
	StaleAfterSeconds float64         `json:"staleAfterSeconds"`
	Filter            string          `json:"q"`
	Offset            int             `json:"offset"`
	Limit             int             `json:"limit"`
	Totals            totals          `json:"totals"`
	Backlogs          []handlerReport `json:"backlogs"`
	Informers         []informer      `json:"informers"`
}

type decoderReport struct {
	Fast     bool   `json:"fast"`
	Taken    uint64 `json:"taken"`
	Declined uint64 `json:"declined"`
}

// totals cover all informers that match the filter, shown or not.
type totals struct {
	Informers      int `json:"informers"`
	Failing        int `json:"failing"`
	Stale          int `json:"stale"`
	Behind         int `json:"behind"`
	Syncing        int `json:"syncing"`
	OK             int `json:"ok"`
	Objects        int `json:"objects"`
	Refused        int `json:"refused"`
	Handlers       int `json:"handlers"`
	HandlersBehind int `json:"handlersBehind"`
}

type informer struct {
	ID               uint64              `json:"id"`
	Name             string              `json:"name"`
	Role             cache.InformerRole  `json:"role"`
	Reflector        string              `json:"reflector"`
	State            state               `json:"state"`
	Phase            cache.InformerPhase `json:"phase"`
	Synced           bool                `json:"synced"`
	StartedAt        time.Time           `json:"startedAt"`
	CurrentAt        *time.Time          `json:"currentAt"`
	LastContact      *time.Time          `json:"lastContact"`
	StalenessSeconds float64             `json:"stalenessSeconds"`
	LastError        *fault              `json:"lastError"`
	Objects          int                 `json:"objects"`
	Relists          int                 `json:"relists"`
	List             *listReport         `json:"list"`
	Refused          int                 `json:"refused"`
	Refusals         []fault             `json:"refusals"`
	Tuning           tuningReport        `json:"tuning"`
	Notes            []string            `json:"notes"`
	Backlog          int                 `json:"backlog"`
	HandlerCount     int                 `json:"handlerCount"`
	Handlers         []handlerReport     `json:"handlers"`
}

type listReport struct {
	Began     time.Time `json:"began"`
	Pages     int       `json:"pages"`
	Objects   int       `json:"objects"`
	Remaining int64     `json:"remaining"`
}

type tuningReport struct {
	PageSize        int64          `json:"pageSize"`
	MinPageSize     int64          `json:"minPageSize"`
	PreferStream    bool           `json:"preferStream"`
	Backoff         *backoffReport `json:"backoff"`
	ResumeWatches   bool           `json:"resumeWatches"`
	SkipUndecodable bool           `json:"skipUndecodable"`
	IndexLabels     []string       `json:"indexLabels"`
	ShareMemory     bool           `json:"shareMemory"`
}

type backoffReport struct {
	Seconds    float64 `json:"seconds"`
	Factor     float64 `json:"factor"`
	Jitter     float64 `json:"jitter"`
	Steps      int     `json:"steps"`
	CapSeconds float64 `json:"capSeconds"`
}

type handlerReport struct {
	InformerID        uint64       `json:"informerID"`
	Informer          string       `json:"informer"`
	Name              string       `json:"name"`
	Scope             *scopeReport `json:"scope"`
	Backlog           int          `json:"backlog"`
	InCallbackSeconds float64      `json:"inCallbackSeconds"`
	RegisteredAt      string       `json:"registeredAt"`
}

type scopeReport struct {
	Index string `json:"index"`
	Value string `json:"value"`
}

func newReport(statuses []cache.InformerStatus, q query, now time.Time) *report {
	r := &report{
		Time: now.UTC(), Version: compat.Version, Base: compat.Base, StaleAfterSeconds: staleAfter.Seconds(),
		Filter: q.filter, Offset: q.offset, Limit: q.limit,
	}
	r.Decoder.Fast = compat.FastDecoder && decode.Enabled()
	r.Decoder.Taken, r.Decoder.Declined = decode.Counts()

	all := rank(statuses, q.filter, now)
	backlogs := make(worstHandlers, 0, maxBacklogs)
	for _, each := range all {
		r.Totals.add(each)
		for _, h := range each.behind {
			backlogs.offer(placedHandler{h, each.InformerStatus})
		}
	}
	shown := all[min(q.offset, len(all)):]
	r.Backlogs, r.Informers = convert(backlogs, reportHandler), convert(shown[:min(q.limit, len(shown))], reportInformer)
	return r
}

func (t *totals) add(r ranked) {
	byState := [...]*int{stateFailing: &t.Failing, stateStale: &t.Stale, stateBehind: &t.Behind, stateSyncing: &t.Syncing, stateOK: &t.OK}
	*byState[r.state]++
	t.Informers++
	t.Objects += r.Objects
	t.Refused += r.Refused
	t.Handlers += len(r.Handlers)
	t.HandlersBehind += len(r.behind)
}

func reportInformer(r ranked) informer {
	handlers := make(worstHandlers, 0, min(maxHandlersPer, len(r.Handlers)))
	for i := range r.Handlers {
		handlers.offer(placedHandler{&r.Handlers[i], r.InformerStatus})
	}
	result := informer{
		ID: r.ID, Name: clip(r.Name), Role: r.Role, Reflector: clip(r.Reflector), State: r.state, Phase: r.Phase, Synced: r.Synced,
		StartedAt: r.StartedAt.UTC(), CurrentAt: optional(r.CurrentAt), LastContact: optional(r.LastContact), StalenessSeconds: r.staleness.Seconds(),
		LastError: reportLastError(r.InformerStatus), Objects: r.Objects, Relists: r.Relists,
		Refused: r.Refused, Refusals: convert(r.Refusals, refusalOf), Tuning: reportTuning(r.Tuning), Notes: convert(r.Notes, withoutCause),
		Backlog: r.backlog, HandlerCount: len(r.Handlers), Handlers: convert(handlers, reportHandler),
	}
	if l := r.List; l != (cache.ListProgress{}) {
		result.List = &listReport{l.Began.UTC(), l.Pages, l.Objects, l.Remaining}
	}
	return result
}

func reportLastError(s *cache.InformerStatus) *fault {
	if s.LastError == nil {
		return nil
	}
	describe := faultOf
	if slices.Contains(s.Refusals, s.LastError) {
		describe = refusalOf
	}
	f := describe(s.LastError)
	return &f
}

func reportTuning(t cache.Tuning) tuningReport {
	result := tuningReport{
		PageSize: t.PagePolicy.Size, MinPageSize: t.PagePolicy.MinSize, PreferStream: t.PagePolicy.PreferStream,
		ResumeWatches: t.ResumeWatches, SkipUndecodable: t.SkipUndecodable, IndexLabels: convert(t.IndexLabels, clip), ShareMemory: t.ShareMemory,
	}
	if b := t.Backoff; b != nil {
		result.Backoff = &backoffReport{b.Duration.Seconds(), b.Factor, b.Jitter, b.Steps, b.Cap.Seconds()}
	}
	return result
}

func reportHandler(h placedHandler) handlerReport {
	result := handlerReport{
		InformerID: h.informer.ID, Informer: clip(h.informer.Name), Name: clip(h.Name),
		Backlog: h.Backlog, InCallbackSeconds: h.InCallback.Seconds(), RegisteredAt: clip(h.RegisteredAt),
	}
	if h.Scope != (cache.Scope{}) {
		result.Scope = &scopeReport{clip(h.Scope.Index), clip(h.Scope.Value)}
	}
	return result
}

// convert never returns nil.
func convert[From, To any](from []From, each func(From) To) []To {
	to := make([]To, len(from))
	for i := range from {
		to[i] = each(from[i])
	}
	return to
}

func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	t = t.UTC()
	return &t
}

// clip takes the middle out of a long text, because a path or a Go name says most at its end.
func clip(text string) string {
	if len(text) > maxText {
		text = text[:maxText/2] + "…" + text[len(text)-maxText/2:]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
