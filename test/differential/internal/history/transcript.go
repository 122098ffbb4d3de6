package history

import (
	"slices"
	"strings"
)

// Transcript is what a replay did, in lines at the margin, and what it saw, in indented ones.
type Transcript []string

// violation starts a line that is wrong whatever the other transcript says.
const violation = "WRONG: "

const indent = "    "

func (t *Transcript) add(line string) { *t = append(*t, indent+line) }

// Compare returns "" if two transcripts agree and record no violation. Otherwise it returns their
// common start, and the rest of the first step that is wrong as each has it.
func Compare(upstream, ours Transcript) string {
	same := 0
	for same < min(len(upstream), len(ours)) && upstream[same] == ours[same] && !strings.HasPrefix(ours[same], indent+violation) {
		same++
	}
	if same == len(upstream) && same == len(ours) {
		return ""
	}
	upstreamRest, ourRest := restOfStep(upstream[same:]), restOfStep(ours[same:])
	for len(upstreamRest) > 1 && len(ourRest) > 1 && upstreamRest[len(upstreamRest)-1] == ourRest[len(ourRest)-1] {
		upstreamRest, ourRest = upstreamRest[:len(upstreamRest)-1], ourRest[:len(ourRest)-1]
	}
	return strings.Join(slices.Concat(upstream[:same], Transcript{"--- then upstream:"}, upstreamRest, Transcript{"--- and ours:"}, ourRest), "\n")
}

// restOfStep returns the lines up to the next title, and that title.
func restOfStep(lines Transcript) Transcript {
	if title := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, indent) }); title >= 0 {
		return lines[:title+1]
	}
	return lines
}
