package cache

import (
	"strings"
	"testing"
)

func TestNoteOnAContextThatMissesTheDecoder(t *testing.T) {
	state := tunerState{Tuning: Tuning{SkipUndecodable: true}}
	if notes := state.notes(true, false); notes != nil {
		t.Errorf("before any reply: %q", notes)
	}
	if notes := state.notes(true, true); len(notes) != 1 || !strings.Contains(notes[0], "with the informer's context") {
		t.Errorf("after a reply: %q", notes)
	}
}
