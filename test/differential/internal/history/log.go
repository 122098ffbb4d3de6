package history

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"
)

// Log collects messages of every verbosity. The zero value is ready for use.
type Log struct {
	mu      sync.Mutex
	entries []logEntry
}

// A logEntry is ordered only among those of its lane, which stands for a goroutine.
type logEntry struct {
	lane  string
	level int // -1 for an error
	text  string
}

// Logger returns a logger whose lines start with lane.
func (l *Log) Logger(lane string) klog.Logger { return klog.New(logSink{log: l, lane: lane}) }

// Take removes the messages so far and returns those up to a verbosity, lane by lane.
func (l *Log) Take(verbosity int) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	slices.SortStableFunc(l.entries, func(a, b logEntry) int { return strings.Compare(a.lane, b.lane) })
	var lines []string
	for _, entry := range l.entries {
		if entry.level <= verbosity {
			lines = append(lines, entry.text)
		}
	}
	l.entries = l.entries[:0]
	return lines
}

type logSink struct {
	log    *Log // nil for the log that Use names
	lane   string
	names  string
	values []any
}

func (logSink) Init(klog.RuntimeInfo) {}
func (logSink) Enabled(int) bool      { return true }

func (s logSink) WithName(name string) klog.LogSink {
	s.names += "/" + name
	return s
}

func (s logSink) WithValues(values ...any) klog.LogSink {
	s.values = slices.Concat(s.values, values)
	return s
}

func (s logSink) Info(level int, message string, values ...any) { s.write(level, message, values) }

func (s logSink) Error(err error, message string, values ...any) {
	s.write(-1, message, append([]any{"err", err}, values...))
}

func (s logSink) write(level int, message string, values []any) {
	if message == "Informers are reinform's" {
		return // a listed difference, which only the first history of a process would see
	}
	var line strings.Builder
	line.WriteString("log " + s.lane + s.names)
	if level < 0 {
		line.WriteString(" error: " + message)
	} else {
		fmt.Fprintf(&line, " V%d: %s", level, message)
	}
	for pair := range slices.Chunk(slices.Concat(s.values, values), 2) {
		fmt.Fprintf(&line, " %v=%s", pair[0], logValue(pair[0], pair[len(pair)-1]))
	}
	entry := logEntry{s.lane, level, anonymous(line.String())}
	if message == "Observed a panic" || strings.Contains(message, "shard selector") {
		// These come from goroutines of their own.
		entry.lane = entry.text
	}
	log := s.log
	if log == nil {
		log = globalLog.Load()
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	log.entries = append(log.entries, entry)
}

func logValue(key, value any) string {
	if key == "stacktrace" || key == "duration" {
		// A duration runs from a request, which may have come after a jittered wait.
		return "…"
	}
	switch value := value.(type) {
	case string:
		return value
	case *corev1.ConfigMap:
		return describe(value)
	case watch.Event:
		return string(value.Type) + " " + describe(value.Object)
	case error:
		if before, _, found := strings.Cut(value.Error(), "no events received for"); found {
			return before + "no events received for …"
		}
	}
	return fmt.Sprint(value)
}

var callSite = regexp.MustCompile(`[^ =]*\.(go|s):\d+`)

// anonymous hides the default name of a reflector, which is a place in a source file.
func anonymous(text string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		if strings.Contains(word, ".go:") || strings.Contains(word, ".s:") {
			words[i] = callSite.ReplaceAllString(word, "FILE:LINE")
		}
	}
	return strings.Join(words, " ")
}
