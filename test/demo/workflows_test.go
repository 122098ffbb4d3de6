package main

import (
	"fmt"
	"testing"
)

func TestJudgeWorkflows(t *testing.T) {
	for want, spoil := range map[string]func(*operatorRun){
		"<nil>": func(*operatorRun) {},
		"swapped+share synced with 1 of 2 workflows":                        func(r *operatorRun) { delete(r.synced.Cached, "a") },
		"swapped+share ended with other workflows than upstream began with": func(r *operatorRun) { r.relisted.Cached["a"] = "0" },
	} {
		s := newWorkflowScene(2)
		for _, r := range s.runs {
			r.synced.Cached = map[string]string{"a": "1", "b": "2"}
			r.relisted.Cached = map[string]string{"a": "1", "b": "2"}
		}
		spoil(s.runs[2])
		if got := fmt.Sprint(s.judge()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
