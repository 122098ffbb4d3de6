package cachedebug

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/reinform/cache"
)

var samplePath = flag.String("sample", "", "write the page for the sample statuses to this file")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func serving(statuses ...cache.InformerStatus) http.Handler {
	return handler{statuses: func() []cache.InformerStatus { return statuses }}
}

func get(t testing.TB, h http.Handler, target string) string {
	t.Helper()
	reply := httptest.NewRecorder()
	h.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, target, nil))
	if reply.Code != http.StatusOK {
		t.Fatalf("%s: status %d: %s", target, reply.Code, reply.Body)
	}
	return reply.Body.String()
}

// A parsed is the part of the JSON that tests read.
type parsed struct {
	Totals    totals
	Backlogs  []handlerReport
	Informers []struct {
		ID          uint64
		Name, State string
		LastError   *fault
		Refusals    []fault
		Notes       []string
		Handlers    []handlerReport
	}
}

func getJSON(t testing.TB, h http.Handler, parameters string) (result parsed) {
	t.Helper()
	if err := json.Unmarshal([]byte(get(t, h, "/?format=json&"+parameters)), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func ago(d time.Duration) time.Time { return time.Now().Add(-d) }

func healthy(id uint64, name string, objects int, handlers ...cache.HandlerStatus) cache.InformerStatus {
	return cache.InformerStatus{
		ID: id, Name: name, Role: cache.RoleSharedInformer, Reflector: "informers/factory.go:160", Phase: cache.PhaseWatching, Synced: true,
		StartedAt: ago(3 * time.Hour), CurrentAt: ago(time.Duration(id) * time.Second), LastContact: ago(time.Second), Objects: objects, Handlers: handlers,
	}
}

// sample has an informer in each state, and is what the picture in the docs shows.
func sample() []cache.InformerStatus {
	tenant := func(name string, backlog int, busy time.Duration) cache.HandlerStatus {
		return cache.HandlerStatus{Name: "quota", Backlog: backlog, InCallback: busy, RegisteredAt: "tenants/quota.go:88", Scope: cache.Scope{Index: "namespace", Value: name}}
	}
	pods := healthy(1, "*v1.Pod", 48210, tenant("team-a", 0, 0), tenant("team-b", 37, 40*time.Millisecond), tenant("team-c", 5120, 7*time.Minute))
	pods.Tuning = cache.Tuning{ShareMemory: true, IndexLabels: []string{"app"}}

	workflows := healthy(3, "*v1alpha1.Workflow", 99998, cache.HandlerStatus{Name: "main.(*Controller)", RegisteredAt: "controller/main.go:214"})
	workflows.Tuning = cache.Tuning{PagePolicy: cache.PagePolicy{Size: 100}, SkipUndecodable: true, ResumeWatches: true}
	for _, name := range []string{"ci/build-4471", "ci/nightly-88"} {
		mismatch := &json.UnmarshalTypeError{Value: "string", Type: reflect.TypeFor[int32]()}
		workflows.Refusals = append(workflows.Refusals, fmt.Errorf("unable to store %s: the object does not fit its Go type: %w", name, mismatch))
	}
	workflows.Refused, workflows.LastError = 2, workflows.Refusals[0]

	leases := healthy(4, "*v1.Lease", 0)
	leases.Role, leases.Phase, leases.Synced, leases.CurrentAt, leases.LastContact = cache.RoleReflector, cache.PhaseBackingOff, false, time.Time{}, time.Time{}
	leases.LastError = apierrors.NewForbidden(schema.GroupResource{Resource: "leases"}, "", errors.New("no role"))

	ingresses := healthy(5, "*v1.Ingress", 312)
	ingresses.CurrentAt = ago(26 * time.Minute)

	configMaps := healthy(6, "*v1.ConfigMap", 0)
	configMaps.Phase, configMaps.Synced, configMaps.StartedAt, configMaps.CurrentAt = cache.PhaseListing, false, ago(9*time.Second), time.Time{}
	configMaps.List = cache.ListProgress{Began: ago(9 * time.Second), Pages: 14, Objects: 7000, Remaining: 2450}

	return []cache.InformerStatus{pods, healthy(2, "*v1.Node", 1200), workflows, leases, ingresses, configMaps}
}

func TestWorstComeFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		neverSynced := healthy(7, "never synced", 0)
		neverSynced.Synced, neverSynced.CurrentAt, neverSynced.StartedAt = false, time.Time{}, ago(time.Hour)
		justInTime := healthy(8, "just in time", 0, cache.HandlerStatus{InCallback: slowCallback - 1})
		justInTime.CurrentAt = ago(staleAfter)
		blocked := healthy(9, "blocked", 0, cache.HandlerStatus{Name: "blocked", InCallback: time.Minute})
		h := serving(append(sample(), neverSynced, justInTime, blocked)...)

		result := getJSON(t, h, "")
		var order, backlogs []string
		for _, each := range result.Informers {
			order = append(order, each.State+" "+each.Name)
		}
		expect(t, "order", order, []string{
			"failing *v1.Lease", "failing *v1alpha1.Workflow", "stale never synced", "stale *v1.Ingress",
			"behind *v1.Pod", "behind blocked", "syncing *v1.ConfigMap", "ok *v1.Node", "ok just in time",
		})
		for _, each := range result.Backlogs {
			backlogs = append(backlogs, fmt.Sprint(each.Name, " ", each.Scope, " ", each.Backlog))
		}
		expect(t, "backlogs", backlogs, []string{"quota &{namespace team-c} 5120", "quota &{namespace team-b} 37", "blocked <nil> 0"})
		expect(t, "totals", result.Totals, totals{
			Informers: 9, Failing: 2, Stale: 2, Behind: 2, Syncing: 1, OK: 2, Objects: 149720, Refused: 2, Handlers: 6, HandlersBehind: 3,
		})
	})
}

func TestPageShowsTheReportInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := get(t, serving(sample()...), "/")
		if *samplePath != "" {
			asSwapped := strings.Replace(page, "devel on client-go unknown", "0123456789ab on client-go v0.37.4", 1)
			if err := os.WriteFile(*samplePath, []byte(asSwapped), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		rest := page
		for _, text := range []string{
			"reinform devel on client-go unknown", "149,720",
			"Failing or stale", "*v1.Lease", "never", "the server answered 403 Forbidden",
			"*v1alpha1.Workflow", "page size 100", "SkipUndecodable", "ci/nightly-88", "at a field of type int32", "*v1.Ingress", "26 min ago",
			"Handlers that are behind", "quota", "tenants/quota.go:88", "namespace=team-c", "5,120", "7 min", "namespace=team-b", "40 ms",
			"Other informers", "*v1.Pod", "IndexLabels app", "ShareMemory", "*v1.ConfigMap", "about 2,450 to come", "*v1.Node",
			"Showing 1 to 6 of 6", "The fast decoder is off",
		} {
			var found bool
			if _, rest, found = strings.Cut(rest, text); !found {
				t.Fatalf("the page lacks %q, or has it too early:\n%s", text, page)
			}
		}
	})
}

// The docs show the format, so a change to it fails here until it is documented.
func TestJSONIsAsDocumented(t *testing.T) {
	docs, err := os.ReadFile("../../docs/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	_, documented, _ := strings.Cut(string(docs), "```json\n")
	documented, _, _ = strings.Cut(documented, "```")
	synctest.Test(t, func(t *testing.T) {
		s := sample()[2]
		s.Phase, s.List = cache.PhaseListing, cache.ListProgress{Began: ago(2 * time.Second), Pages: 3, Objects: 300, Remaining: 99700}
		s.Refused, s.Refusals = 1, s.Refusals[:1]
		s.LastError = apierrors.NewServiceUnavailable("")
		s.Tuning.Backoff = &wait.Backoff{Duration: time.Second, Factor: 2, Jitter: 0.5, Steps: 6, Cap: time.Minute}
		s.Handlers = sample()[0].Handlers[2:]
		var got, want map[string]any
		if err := errors.Join(json.Unmarshal([]byte(get(t, serving(s), "/?format=json")), &got), json.Unmarshal([]byte(documented), &want)); err != nil {
			t.Fatal(err)
		}
		expect(t, "JSON", got, want)
	})
}

func TestAbsentValuesKeepTheirFields(t *testing.T) {
	body := get(t, serving(cache.InformerStatus{}), "/?format=json") + get(t, serving(), "/?format=json")
	for _, want := range []string{
		`"informers":[]`, `"backlogs":[]`, `"handlers":[]`, `"refusals":[]`, `"notes":[]`, `"indexLabels":[]`,
		`"currentAt":null`, `"lastContact":null`, `"lastError":null`, `"list":null`, `"backoff":null`,
	} {
		if !strings.Contains(body, want) {
			t.Errorf("no %s in %s", want, body)
		}
	}
}

func TestFormatsAndBadRequests(t *testing.T) {
	const asHTML, asJSON = "200 text/html; charset=utf-8", "200 application/json"
	for _, c := range []struct{ method, target, accept, want string }{
		{"GET", "/", "", asHTML},
		{"HEAD", "/any/path", "*/*", asHTML},
		{"GET", "/", "text/html,application/xml;q=0.9,*/*;q=0.8", asHTML},
		{"GET", "/", "application/json", asJSON},
		{"GET", "/", "application/json, text/plain, */*", asJSON},
		{"GET", "/", "text/html;q=0.5, Application/JSON", asJSON},
		{"GET", "/", "application/json;q=0.5, text/html", asHTML},
		{"GET", "/", "application/json;q=0", asHTML},
		{"GET", "/", ";;,", asHTML},
		{"GET", "/?format=json", "text/html", asJSON},
		{"GET", "/?format=html", "application/json", asHTML},
		{"GET", "/?offset=2147483647", "", asHTML},
		{"GET", "/?format=yaml", "", `400 format is "yaml", and must be html or json`},
		{"GET", "/?limit=0", "", `400 limit is "0", and must be a number from 1 to 1000`},
		{"GET", "/?limit=1001", "", `400 limit is "1001", and must be a number from 1 to 1000`},
		{"GET", "/?offset=-1", "", `400 offset is "-1", and must be a number from 0 to 2147483647`},
		{"GET", "/?q=" + strings.Repeat("x", 301), "", "400 q is 301 bytes long, and must be at most 300"},
		{"POST", "/", "", "405 the method must be GET or HEAD"},
	} {
		request, reply := httptest.NewRequest(c.method, c.target, nil), httptest.NewRecorder()
		request.Header.Set("Accept", c.accept)
		serving(sample()...).ServeHTTP(reply, request)
		got := reply.Header().Get("Content-Type")
		if reply.Code != http.StatusOK {
			got = strings.TrimSpace(reply.Body.String())
		}
		expect(t, fmt.Sprint(c.method, " ", c.target, " accepting ", c.accept), fmt.Sprint(reply.Code, " ", got), c.want)
	}
}

func TestLinksLeadThroughAllThatMatch(t *testing.T) {
	h := serving(sample()...)
	names, next := regexp.MustCompile(`<summary>.*\n<span class="name">(\S+)`), regexp.MustCompile(`href="([^"]*)" rel="next"`)
	var pages [][]string
	for target := "/?q=*V1.&limit=2"; target != ""; {
		page := get(t, h, target)
		pages = append(pages, convert(names.FindAllStringSubmatch(page, -1), func(match []string) string { return match[1] }))
		if target = ""; next.MatchString(page) {
			target = "/" + html.UnescapeString(next.FindStringSubmatch(page)[1])
		}
	}
	expect(t, "pages", pages, [][]string{{"*v1.Lease", "*v1.Ingress"}, {"*v1.Pod", "*v1.ConfigMap"}, {"*v1.Node"}})
	expect(t, "matches by reflector", getJSON(t, h, "q=factory.go").Totals.Informers, 6)
}

func TestTextStaysText(t *testing.T) {
	const markup = `"'><script>alert(1)</script>`
	s := healthy(1, markup, 0, cache.HandlerStatus{Name: markup, Backlog: 1, RegisteredAt: markup, Scope: cache.Scope{Index: markup, Value: markup}})
	s.Role, s.Phase, s.Reflector, s.Notes, s.Tuning.IndexLabels = markup, markup, markup, []string{markup}, []string{markup}
	s.Refusals = []error{errors.New("unable to store " + markup + ": no")}
	s.LastError = s.Refusals[0]
	for _, target := range []string{"/?", "/?format=json&", "/?offset=1&"} {
		body := get(t, serving(s), target+"q="+url.QueryEscape(markup))
		if strings.Contains(body, "<script") || !strings.Contains(body, "alert(1)") {
			t.Errorf("%s has a script, or lacks the text:\n%s", target, body)
		}
	}
}

func TestNothingIsRegistered(t *testing.T) {
	get(t, Handler(), "/")
	if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, "/debug/informers", nil)); pattern != "" {
		t.Errorf("the default mux serves %s", pattern)
	}
}

// crowd returns failing informers, all of whose handlers are behind, each more than the one before.
func crowd(informers, handlersEach int) []cache.InformerStatus {
	statuses := make([]cache.InformerStatus, informers)
	refused := &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	for i := range statuses {
		handlers := slices.Repeat([]cache.HandlerStatus{{Name: "handler", RegisteredAt: "main.go:1"}}, handlersEach)
		for j := range handlers {
			handlers[j].Backlog = i*handlersEach + j + 1
		}
		statuses[i] = healthy(uint64(i+1), "*v1.Pod", 1000, handlers...)
		statuses[i].LastError = refused
	}
	return statuses
}

func TestRepliesAreBounded(t *testing.T) {
	for _, shape := range []struct{ informers, handlersEach int }{{10_000, 10}, {1, 100_000}} {
		statuses := crowd(shape.informers, shape.handlersEach)
		statuses[shape.informers-1].Name = strings.Repeat("é", 1<<20)
		h := serving(statuses...)
		result := getJSON(t, h, "")
		expect(t, "totals", []int{result.Totals.Informers, result.Totals.HandlersBehind}, []int{shape.informers, 100_000})
		expect(t, "informers shown", len(result.Informers), min(shape.informers, defaultLimit))
		worst := func(n int) (backlogs []int) {
			for i := range n {
				backlogs = append(backlogs, 100_000-i)
			}
			return backlogs
		}
		backlog := func(h handlerReport) int { return h.Backlog }
		expect(t, "backlogs", convert(result.Backlogs, backlog), worst(maxBacklogs))
		expect(t, "handlers of the first informer", convert(result.Informers[0].Handlers, backlog), worst(maxHandlersPer))
		for _, target := range []string{"/", "/?format=json"} {
			if size := len(get(t, h, target)); size > 300<<10 {
				t.Errorf("%s for %+v is %d bytes", target, shape, size)
			}
		}
	}
}
