package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	toolscache "k8s.io/client-go/tools/cache"
)

// scrape returns values by type and metric. Its registry rejects two series with the same labels.
func scrape(t *testing.T, c *collector) map[string]map[string]float64 {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(c)
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			label := metric.GetLabel()[0].GetValue()
			if values[label] == nil {
				values[label] = map[string]float64{}
			}
			values[label][family.GetName()] = metric.GetGauge().GetValue()
		}
	}
	return values
}

func collectorOf(statuses ...toolscache.InformerStatus) *collector {
	return newCollector(func() []toolscache.InformerStatus { return statuses })
}

func TestInformersOfOneTypeShareSeries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ago := func(seconds time.Duration) time.Time { return time.Now().Add(-seconds * time.Second) }
		got := scrape(t, collectorOf(
			toolscache.InformerStatus{
				Name: "*v1.Pod", Synced: true, StartedAt: ago(900), CurrentAt: ago(30), Objects: 5, Refused: 1, Relists: 2,
				Handlers: []toolscache.HandlerStatus{{Backlog: 40}, {Backlog: 7, InCallback: 3 * time.Second}},
			},
			toolscache.InformerStatus{Name: "*v1.Node", Synced: true, StartedAt: ago(900), CurrentAt: ago(8), LastContact: ago(1)},
			toolscache.InformerStatus{
				Name: "*v1.Pod", StartedAt: ago(400), LastError: errors.New("forbidden"), Objects: 6, Refused: 2, Relists: 4,
				Handlers: []toolscache.HandlerStatus{{Backlog: 9, InCallback: time.Second}},
			},
		))
		want := map[string]float64{
			"reinform_informers": 2, "reinform_informers_unsynced": 1, "reinform_informers_failing": 1, "reinform_staleness_max_seconds": 400,
			"reinform_objects": 11, "reinform_objects_refused": 3, "reinform_relists": 6,
			"reinform_handlers": 3, "reinform_handler_backlog_max": 40, "reinform_handler_callback_max_seconds": 3,
		}
		if !maps.Equal(got["*v1.Pod"], want) {
			t.Errorf("pods have %v, want %v", got["*v1.Pod"], want)
		}
		if staleness := got["*v1.Node"]["reinform_staleness_max_seconds"]; staleness != 8 {
			t.Errorf("nodes are %v s stale, want 8", staleness)
		}
	})
}

func TestLabelsAreBoundedOverTime(t *testing.T) {
	next := 0
	c := newCollector(func() []toolscache.InformerStatus {
		statuses := []toolscache.InformerStatus{{Name: "lasting"}, {Name: otherTypes}, {Name: "not \xff text"}, {Name: "not \xfe text"}}
		for ; len(statuses) < 150; next++ {
			statuses = append(statuses, toolscache.InformerStatus{Name: fmt.Sprint("tenant-", next)})
		}
		return statuses
	})
	everSeen := map[string]bool{}
	for range 5 {
		values, counted := scrape(t, c), 0.0
		for label := range values {
			everSeen[label] = true
			counted += values[label]["reinform_informers"]
		}
		if counted != 150 || values["lasting"]["reinform_informers"] != 1 {
			t.Errorf("counted %v informers of 150, and the lasting one has %v", counted, values["lasting"])
		}
	}
	if len(everSeen) != maxTypes {
		t.Errorf("%d labels in all, want %d", len(everSeen), maxTypes)
	}
}

func TestAlertsUseMetricsThatExist(t *testing.T) {
	rules, err := os.ReadFile("alerts.yaml")
	used := regexp.MustCompile(`reinform_\w+`).FindAllString(string(rules), -1)
	if len(used) == 0 {
		t.Fatalf("found no metric in the rules: %v", err)
	}
	exported := scrape(t, collectorOf(toolscache.InformerStatus{Name: "some"}))["some"]
	for _, name := range used {
		if _, exists := exported[name]; !exists {
			t.Errorf("the rules use %s, which is not exported", name)
		}
	}
}

func TestMetricsServerHasGaugesAndPage(t *testing.T) {
	f := start(t, scopedSource)
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	const name = "example.com/v1, Kind=Widget"
	for path, want := range map[string]string{
		"/metrics":                     fmt.Sprintf("reinform_objects{type=%q} %d\n", name, len(f.informer.GetStore().List())),
		"/debug/informers":             "page size 100",
		"/debug/informers?format=json": `"decoder":{"fast":true,`,
	} {
		var body []byte
		f.eventually("the metrics server answers", func() bool {
			reply, err := client.Get("http://" + f.metricsAddress + path)
			if err != nil {
				return false
			}
			defer reply.Body.Close()
			body, err = io.ReadAll(reply.Body)
			return err == nil
		})
		if !strings.Contains(string(body), want) {
			t.Errorf("%s lacks %q:\n%s", path, want, body)
		}
	}
}
