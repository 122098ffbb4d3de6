package directive

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
)

// Format is the version of the comment that this tool writes, and the newest
// that it reads.
const Format = 1

// Record is what a swap must remember in order to compose the same copy again.
type Record struct {
	// Interfaces is "extended" or "upstream".
	Interfaces string
	// Auto says that a scan chose Interfaces, and not the user.
	Auto bool
	// Base, Sum and GoModSum are the base's lines of go.sum, which go mod tidy
	// drops from a swapped module. They are empty when the base is a folder.
	Base          module.Version
	Sum, GoModSum string
	// Discard identifies changes of the base that the user agreed to lose.
	Discard string
}

// comment is a record together with what undo needs for one line.
type comment struct {
	Record
	// was is the user's own directive, from the module path to the end of the
	// line. It is empty on a line that the tool added.
	was string
	// noEOL says that the file had no final line end before the line was added.
	noEOL bool
}

func (c comment) String() string {
	text := fmt.Sprintf("// reinform/%d interfaces=%s", Format, c.Interfaces)
	if c.Auto {
		text += " auto"
	}
	if c.Base.Path != "" {
		text += fmt.Sprintf(" base=%s sum=%s modsum=%s", c.Base, c.Sum, c.GoModSum)
	}
	if c.Discard != "" {
		text += " discard=" + c.Discard
	}
	if c.noEOL {
		text += " noeol"
	}
	if c.was != "" {
		text += " was=" + strconv.Quote(c.was)
	}
	return text
}

var marker = regexp.MustCompile(`^//\s*reinform/(\d+)\b`)

// parseComment returns nil for a comment that is not the tool's.
func parseComment(text string) (*comment, error) {
	match := marker.FindStringSubmatch(text)
	if match == nil {
		return nil, nil
	}
	if format, err := strconv.Atoi(match[1]); err != nil || format > Format {
		return nil, fmt.Errorf("the swap was recorded in format %s, and this reinform reads formats up to %d: install a newer reinform", match[1], Format)
	}

	var c comment
	fields, was, hasWas := strings.Cut(text[len(match[0]):], "was=\"")
	if hasWas {
		var err error
		if c.was, err = strconv.Unquote(`"` + strings.TrimSpace(was)); err != nil || strings.Contains(c.was, "\n") {
			return nil, errors.New("reinform's comment is damaged: was= is not one quoted line")
		}
	}
	for field := range strings.FieldsSeq(fields) {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "interfaces":
			c.Interfaces = value
		case "auto":
			c.Auto = true
		case "base":
			c.Base.Path, c.Base.Version, _ = strings.Cut(value, "@")
		case "sum":
			c.Sum = value
		case "modsum":
			c.GoModSum = value
		case "discard":
			c.Discard = value
		case "noeol":
			c.noEOL = true
		default:
			return nil, fmt.Errorf("reinform's comment is damaged: unknown field %q", field)
		}
	}
	if c.Interfaces != "extended" && c.Interfaces != "upstream" {
		return nil, fmt.Errorf("reinform's comment is damaged: interfaces is %s, not extended or upstream", cmp.Or(c.Interfaces, "missing"))
	}
	if c.Base.Path != "" && (c.Base.Version == "" || c.Sum == "" || c.GoModSum == "") {
		return nil, errors.New("reinform's comment is damaged: base needs a version, sum and modsum")
	}
	return &c, nil
}
