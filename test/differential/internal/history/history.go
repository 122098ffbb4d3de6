package history

import (
	"fmt"
	"strings"
	"time"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/subject"
)

// History is a client, and what happens to it before and after it starts. A replay ends by stopping it.
type History struct {
	Setup  Setup
	Before []Step
	Steps  []Step
}

// Client is the kind of thing under test.
type Client string

// The clients.
const (
	Shared    Client = "shared informer"
	Unshared  Client = "unshared informer"
	RealFIFO  Client = "controller on a RealFIFO"
	DeltaFIFO Client = "controller on a DeltaFIFO"
	Reflector Client = "reflector"
)

// Setup describes the client and the server.
type Setup struct {
	Client   Client
	GatesOff []string
	Server   fakeserver.Config

	Resync            time.Duration
	MinWatchTimeout   time.Duration
	WatchListPageSize int64
	Policy            subject.PagePolicy // if set, requests are checked against it and not compared

	Transform     bool
	Metrics       bool
	ErrorHandler  bool
	Described     bool // has a name and a type description
	SkipResyncs   bool // ShouldResync says no every other time
	RetryInternal bool // has a MaxInternalErrorRetryDuration
	OwnBackoff    bool
	PlainSink     bool // the reflector's store has no optional methods
	UseSetters    bool
	Sharded       bool
	ServerShards  bool
	Paced         bool // events arrive one at a time, not in bursts
}

func (s Setup) String() string {
	parts := []string{string(s.Client)}
	for _, part := range []struct {
		on   bool
		text string
	}{
		{len(s.GatesOff) > 0, "gates off: " + strings.Join(s.GatesOff, " ")},
		{s.Resync != 0, "resync " + s.Resync.String()},
		{s.MinWatchTimeout != 0, "MinWatchTimeout " + s.MinWatchTimeout.String()},
		{s.WatchListPageSize != 0, fmt.Sprint("WatchListPageSize ", s.WatchListPageSize)},
		{s.paged(), fmt.Sprintf("policy %+v", s.Policy)},
		{s.Transform, "transform"},
		{s.Metrics, "metrics"},
		{s.ErrorHandler, "error handler"},
		{s.Described, "named"},
		{s.SkipResyncs, "skips resyncs"},
		{s.RetryInternal, "retries internal errors"},
		{s.OwnBackoff, "own backoff"},
		{s.PlainSink, "plain store"},
		{s.UseSetters, "uses setters"},
		{s.Sharded, "sharded"},
		{s.ServerShards, "server shards"},
		{s.Paced, "events paced"},
		{s.Server.NoStreaming, "server refuses streams"},
		{s.Server.NoWatchCache, "server has no watch cache"},
		{s.Server.IgnoreLimit, "server ignores limits"},
		{s.Server.MaxPage != 0, fmt.Sprint("server cuts pages to ", s.Server.MaxPage)},
	} {
		if part.on {
			parts = append(parts, part.text)
		}
	}
	return strings.Join(parts, ", ")
}

func (s Setup) paged() bool { return s.Policy.Size > 0 }

// Op is what a step does. A step that does not apply when its turn comes does nothing.
type Op int

// The ops.
const (
	Write      Op = iota // apply Changes on the server
	Connect              // answer requests until a watch is open and flowing
	Answer               // answer one request, or let a stalled stream flow
	Stall                // answer one request; a stream stalls after N events
	Fail                 // fail the request or the watch with Fault
	Close                // close the watch
	Sleep                // let Time pass
	Bookmark             // send a bookmark
	Compact              // expire every token and version so far
	Garbage              // send a malformed event
	AddHandler           // with the resync period Time, or the default if that is negative
	Remove               // remove handler N
	Block                // block handler N in its next callback
	Release              // let every handler go on
	Panic                // have handler N panic in its next callback, or a reflector's store fail its next Resync
	AddIndexer           // add index N
	Meddle               // apply Changes to the informer's store directly
)

// Step is one entry of a history. Each op reads only the fields that it names.
type Step struct {
	Op      Op
	N       int
	Time    time.Duration
	Fault   Fault
	Changes []Change
}

// Change writes or deletes one of a few objects.
type Change struct {
	Object int
	Value  string // "" deletes
}
