package main

import (
	"fmt"
	"testing"

	"go.uber.org/goleak"

	"example.com/reinform/test/demo/report"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestJudgeTenants(t *testing.T) {
	for want, spoil := range map[string]func(*report.Controller){
		"<nil>":                                     func(*report.Controller) {},
		"reinform ran 5 controllers":                func(r *report.Controller) { r.Controllers = 5 },
		"reinform never relisted":                   func(r *report.Controller) { r.Lists = 1 },
		"reinform left 2 goroutines":                func(r *report.Controller) { r.GoroutinesLeft = 2 },
		"reinform made 3 calls to stopped handlers": func(r *report.Controller) { r.StoppedCalls = 3 },
		"reinform got a reply of 251 objects, above its page size": func(r *report.Controller) { r.LargestReply++ },
		"reinform cached 1 of 2":                                   func(r *report.Controller) { delete(r.Cached, "a") },
		"reinform cached 1 of 2, and 1 stale":                      func(r *report.Controller) { r.Cached["a"] = "0" },
		"reinform cached 2 of 2, and 1 stale":                      func(r *report.Controller) { r.Cached["gone"] = "3" },
	} {
		s := newTenantScene()
		s.onServer = map[string]string{"a": "1", "b": "2"}
		for _, b := range s.runs {
			b.report = report.Controller{Controllers: tenants, Lists: 2, LargestReply: pageSize, Cached: map[string]string{"a": "1", "b": "2"}}
			if b.build == swappedBuild {
				spoil(&b.report)
			} else {
				b.report.GoroutinesLeft = 2000
			}
		}
		if got := fmt.Sprint(s.judge()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
