package main

import (
	"fmt"
	"maps"
	"testing"
)

func TestJudgeWorkflows(t *testing.T) {
	for want, spoil := range map[string]func(*operatorRun){
		"<nil>": func(*operatorRun) {},
		"swapped+share synced with 239 of 240 workflows":                    func(r *operatorRun) { delete(r.synced.Cached, "7") },
		"swapped+share ended with other workflows than upstream began with": func(r *operatorRun) { r.relisted.Cached["7"] = "0" },
		"swapped+share holds more than half of upstream's heap":             func(r *operatorRun) { r.synced.LiveHeap++ },
	} {
		s := newWorkflowScene(defaultWorkflows)
		for _, r := range s.runs {
			r.synced.Cached = map[string]string{}
			for i := range s.count {
				r.synced.Cached[fmt.Sprint(i)] = "1"
			}
			r.relisted.Cached = maps.Clone(r.synced.Cached)
		}
		s.runs[0].synced.LiveHeap, s.runs[1].synced.LiveHeap, s.runs[2].synced.LiveHeap = 100, 90, 50
		spoil(s.runs[2])
		if got := fmt.Sprint(s.judge()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
