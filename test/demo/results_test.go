package main

import (
	"fmt"
	"testing"

	"go.uber.org/goleak"

	"example.com/reinform/test/demo/controller/report"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestJudge(t *testing.T) {
	for want, spoil := range map[string]func(*report.Report){
		"<nil>":                                     func(*report.Report) {},
		"reinform ran 5 controllers":                func(r *report.Report) { r.Controllers = 5 },
		"reinform never relisted":                   func(r *report.Report) { r.Lists = 1 },
		"reinform left 2 goroutines":                func(r *report.Report) { r.GoroutinesLeft = 2 },
		"reinform made 3 calls to stopped handlers": func(r *report.Report) { r.StoppedCalls = 3 },
		"reinform got a reply of 251 objects, above its page size": func(r *report.Report) { r.LargestReply++ },
		"reinform cached 1 of 2":                                   func(r *report.Report) { delete(r.Cached, "a") },
		"reinform cached 1 of 2, and 1 stale":                      func(r *report.Report) { r.Cached["a"] = "0" },
		"reinform cached 2 of 2, and 1 stale":                      func(r *report.Report) { r.Cached["gone"] = "3" },
	} {
		builds := newBuilds()
		for _, b := range builds {
			b.report = report.Report{Controllers: tenants, Lists: 2, LargestReply: pageSize, Cached: map[string]string{"a": "1", "b": "2"}}
			if b.binary == swappedBinary {
				spoil(&b.report)
			} else {
				b.report.GoroutinesLeft = 2000
			}
		}
		if got := fmt.Sprint(judge(builds, map[string]string{"a": "1", "b": "2"})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
