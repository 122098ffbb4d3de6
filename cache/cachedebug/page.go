package cachedebug

import (
	_ "embed" // for the template
	"fmt"
	"html/template"
	"io"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"count": formatCount[int], "count64": formatCount[int64], "countU64": formatCount[uint64],
		"seconds": formatSeconds, "settings": settingsOf,
	}).Parse(pageSource))
})

// A page is a report as page.html lays it out.
type page struct {
	*report
	Troubled, Others []row
	// First and Last number the informers shown, from 1.
	First, Last int
	// These are relative links. Previous and Next are empty at the ends.
	Previous, Next, JSON string
}

// A row is an informer with its times in words.
type row struct {
	informer
	Started, Current, Contact, ListBegan string
}

func writePage(w io.Writer, r *report) error {
	p := page{report: r, First: r.Offset + 1, Last: r.Offset + len(r.Informers), JSON: r.link(r.Offset, "json")}
	if r.Offset > 0 {
		p.Previous = r.link(max(0, min(r.Offset, r.Totals.Informers)-r.Limit), "")
	}
	if p.Last < r.Totals.Informers {
		p.Next = r.link(p.Last, "")
	}
	for _, each := range r.Informers {
		shown := row{informer: each, Started: r.ago(&each.StartedAt), Current: r.ago(each.CurrentAt), Contact: r.ago(each.LastContact)}
		if each.List != nil {
			shown.ListBegan = r.ago(&each.List.Began)
		}
		if each.State == stateFailing || each.State == stateStale {
			p.Troubled = append(p.Troubled, shown)
		} else {
			p.Others = append(p.Others, shown)
		}
	}
	return pageTemplate().Execute(w, p)
}

func (r *report) link(offset int, format string) string {
	values := url.Values{"offset": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(r.Limit)}}
	if r.Filter != "" {
		values.Set("q", r.Filter)
	}
	if format != "" {
		values.Set("format", format)
	}
	return "?" + values.Encode()
}

func (r *report) ago(t *time.Time) string {
	if t == nil {
		return "never"
	}
	return formatSeconds(max(0, r.Time.Sub(*t)).Truncate(time.Second).Seconds()) + " ago"
}

func formatSeconds(seconds float64) string {
	switch whole := int64(seconds); {
	case seconds > 0 && seconds < 1:
		return fmt.Sprintf("%.0f ms", seconds*1000)
	case whole < 120:
		return fmt.Sprintf("%.3g s", seconds)
	case whole < 2*3600:
		return fmt.Sprintf("%d min", whole/60)
	case whole < 48*3600:
		return fmt.Sprintf("%d h", whole/3600)
	default:
		return fmt.Sprintf("%d days", whole/(24*3600))
	}
}

// formatCount puts commas between thousands.
func formatCount[N int | int64 | uint64](n N) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", formatCount(n/1000), n%1000)
}

// settingsOf lists what is not the default, under the names that cache.Tuning has.
func settingsOf(t tuningReport) (settings []string) {
	add := func(isSet bool, setting string) {
		if isSet {
			settings = append(settings, setting)
		}
	}
	add(t.PageSize != 0, fmt.Sprint("page size ", t.PageSize))
	add(t.MinPageSize != 0, fmt.Sprint("least page size ", t.MinPageSize))
	add(t.PreferStream, "PreferStream")
	if b := t.Backoff; b != nil {
		add(true, fmt.Sprintf("Backoff %s, factor %g, jitter %g, %d steps, cap %s", formatSeconds(b.Seconds), b.Factor, b.Jitter, b.Steps, formatSeconds(b.CapSeconds)))
	}
	add(t.ResumeWatches, "ResumeWatches")
	add(t.SkipUndecodable, "SkipUndecodable")
	add(len(t.IndexLabels) > 0, "IndexLabels "+strings.Join(t.IndexLabels, ", "))
	add(t.ShareMemory, "ShareMemory")
	return settings
}
