package cache

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"k8s.io/klog/v2"
)

// A setting is one entry of a variable: a value for one kind or, if that is empty, for all.
type setting struct {
	kind  string
	value int64 // 0 or 1 for a switch
}

var tuningVariables = []struct {
	name  string
	parse func(entry string) (setting, error)
	apply func(*Tuning, int64)
}{
	{"REINFORM_SHARE_MEMORY", parseSwitch, func(t *Tuning, on int64) { t.ShareMemory = on != 0 }},
	{"REINFORM_RESUME_WATCHES", parseSwitch, func(t *Tuning, on int64) { t.ResumeWatches = on != 0 }},
	{"REINFORM_SKIP_UNDECODABLE", parseSwitch, func(t *Tuning, on int64) { t.SkipUndecodable = on != 0 }},
	{"REINFORM_PAGE_SIZE", parsePageSize, func(t *Tuning, size int64) { t.PagePolicy.Size = size }},
}

// A kind must begin with a capital, so that "yes" and "pods" are not taken for kinds that never match.
var kindSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z][A-Za-z0-9-]*$`) })

func parseSwitch(entry string) (setting, error) {
	switch on, err := strconv.ParseBool(entry); {
	case on:
		return setting{value: 1}, nil
	case err == nil:
		return setting{}, nil
	case kindSyntax().MatchString(entry):
		return setting{entry, 1}, nil
	}
	return setting{}, fmt.Errorf("%q is not true, false or a kind such as Pod", entry)
}

func parsePageSize(entry string) (setting, error) {
	kind, number, forKind := strings.Cut(entry, "=")
	if !forKind {
		kind, number = "", entry
	}
	kind = strings.TrimSpace(kind)
	size, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	if err != nil || size < 0 || forKind && !kindSyntax().MatchString(kind) {
		return setting{}, fmt.Errorf("%q is not a size such as 500, or a kind and a size such as Pod=500", entry)
	}
	return setting{kind, size}, nil
}

// reportedVariables has each malformed name=value that has been logged.
var reportedVariables sync.Map

// readVariable returns nothing for a variable that is unset or malformed.
func readVariable(name string, parse func(string) (setting, error)) (settings []setting) {
	text := os.Getenv(name)
	for entry := range strings.SplitSeq(text, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		parsed, err := parse(entry)
		if err != nil {
			if _, reported := reportedVariables.LoadOrStore(name+"="+text, true); !reported {
				klog.Background().Error(err, "Ignoring a malformed environment variable", "name", name, "value", text)
			}
			return nil
		}
		settings = append(settings, parsed)
	}
	return settings
}

// tuningFromEnvironment also reports whether some variable goes by kind. An entry for the kind wins over one for all.
func tuningFromEnvironment(kind informerKind) (tuning Tuning, byKind bool) {
	for _, variable := range tuningVariables {
		matched := false
		for _, s := range readVariable(variable.name, variable.parse) {
			byKind = byKind || s.kind != ""
			if s.kind == "" && !matched || s.kind != "" && kind.is(s.kind) {
				matched = s.kind != ""
				variable.apply(&tuning, s.value)
			}
		}
	}
	return tuning, byKind
}
