package directive

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"example.com/reinform/hack/internal/release"
)

// Format is the version of the comment that this tool writes, and the newest
// that it reads.
const Format = 2

// Record is what a swap must remember in order to compose the same copy again.
type Record struct {
	// Interfaces is "extended" or "upstream".
	Interfaces string
	// Auto says that a scan chose Interfaces, and not the user.
	Auto bool
	// StockDecoder says that the user wants rest left as it is.
	StockDecoder bool
	// KeepTests says that the user wants the base's tests, testdata and examples.
	KeepTests bool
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
	if c.StockDecoder {
		text += " decoder=stock"
	} else {
		text += " decoder=fast"
	}
	if c.KeepTests {
		text += " tests"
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

var (
	marker = regexp.MustCompile(`^//\s*reinform/(\d+)\b`)
	hash   = regexp.MustCompile(`^h\d+:[\w+/=]+$`)
	digest = regexp.MustCompile(`^[0-9a-f]+$`)
)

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
		case "decoder":
			if value != "fast" && value != "stock" {
				return nil, fmt.Errorf("reinform's comment is damaged: decoder is %q, not fast or stock", value)
			}
			c.StockDecoder = value == "stock"
		case "tests":
			c.KeepTests = true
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
	if (c.Base != module.Version{} || c.Sum != "" || c.GoModSum != "") &&
		(module.CheckImportPath(c.Base.Path) != nil || !semver.IsValid(c.Base.Version) || !hash.MatchString(c.Sum) || !hash.MatchString(c.GoModSum)) {
		return nil, errors.New("reinform's comment is damaged: base needs a version, sum and modsum")
	}
	if c.Discard != "" && !digest.MatchString(c.Discard) {
		return nil, fmt.Errorf("reinform's comment is damaged: discard is %q, not a digest", c.Discard)
	}
	if c.was != "" && !replacesClientGo(c.was) {
		return nil, errors.New("reinform's comment is damaged: was= is not a directive for " + release.ClientGo)
	}
	return &c, nil
}

// replacesClientGo reports whether text, which undo would write into go.mod, is
// one directive of the user's for client-go and no more.
func replacesClientGo(text string) bool {
	parsed, err := modfile.Parse("", []byte("replace "+text), nil)
	if err != nil || len(parsed.Replace) != 1 || parsed.Replace[0].Old.Path != release.ClientGo {
		return false
	}
	rest := ("replace " + text)[parsed.Replace[0].Syntax.End.Byte:]
	return !marker.MatchString(strings.TrimSpace(rest))
}
