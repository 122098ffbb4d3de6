// Package advisory looks up module versions in a Go vulnerability database.
package advisory

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/vuln/scan"
)

// DefaultDatabase is the one that govulncheck uses.
const DefaultDatabase = "https://vuln.go.dev"

const timeout = 2 * time.Minute

// Advisory is a known vulnerability of a module version.
type Advisory struct {
	ID, Summary string
	Aliases     []string
	// Fixed is the next version without it, or "" if there is none.
	Fixed string
	// Packages is empty if the database does not name them.
	Packages []string
}

// entry is the part of an OSV entry that is used.
type entry struct {
	ID, Summary, Details string
	Aliases              []string
	Withdrawn            *time.Time
	Affected             []struct {
		Package struct{ Name string }
		Ranges  []struct {
			Type   string
			Events []event
		}
		Specific struct{ Imports []struct{ Path string } } `json:"ecosystem_specific"`
	}
}

// event opens or closes a range of affected versions, which have no "v".
type event struct{ Introduced, Fixed string }

// Query returns the advisories against a module version. database is a URL, as
// for govulncheck. One that cannot be read is an error.
func Query(ctx context.Context, database string, mod module.Version) ([]Advisory, error) {
	out, err := govulncheck(ctx, "-mode=query", "-format=json", "-db="+database, mod.String())
	if err != nil {
		return nil, fmt.Errorf("cannot read the vulnerability database %s: %w", database, err)
	}
	var found []Advisory
	dated := false
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var message struct {
			Config struct {
				Modified time.Time `json:"db_last_modified"`
			}
			OSV *entry
		}
		if err := decoder.Decode(&message); err != nil {
			return nil, fmt.Errorf("reading the reply of %s: %w", database, err)
		}
		dated = dated || !message.Config.Modified.IsZero()
		if message.OSV != nil {
			found = append(found, message.OSV.against(mod)...)
		}
	}
	// govulncheck takes any folder for a database, and finds nothing in it.
	if !dated {
		return nil, fmt.Errorf("cannot read the vulnerability database %s: it is empty, or has no index/db.json", database)
	}
	return found, nil
}

func govulncheck(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %v", timeout))
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := scan.Command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(""), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// Its first request heeds no context.
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case err := <-done:
		if err != nil && stderr.Len() > 0 {
			err = errors.Join(err, errors.New(strings.TrimSpace(stderr.String())))
		}
		return stdout.Bytes(), err
	}
}

// against returns the entry if it applies to a module version. Once one entry
// does, a query also returns others that begin at a later version.
func (e *entry) against(mod module.Version) []Advisory {
	for _, affected := range e.Affected {
		if affected.Package.Name != mod.Path || e.Withdrawn != nil {
			continue
		}
		// An entry that gives no range of versions applies to all.
		applies, ranged, fixed := false, false, ""
		for _, r := range affected.Ranges {
			if r.Type == "SEMVER" && !applies {
				ranged = true
				applies, fixed = inRange(r.Events, mod.Version)
			}
		}
		if applies || !ranged {
			summary, _, _ := strings.Cut(cmp.Or(e.Summary, e.Details), "\n")
			a := Advisory{ID: e.ID, Summary: summary, Aliases: e.Aliases, Fixed: fixed}
			for _, imported := range affected.Specific.Imports {
				a.Packages = append(a.Packages, imported.Path)
			}
			return []Advisory{a}
		}
	}
	return nil
}

// inRange reports whether events leave a version affected, and by which later
// version it is fixed.
func inRange(events []event, version string) (affected bool, fixed string) {
	at := func(e event) string {
		if e.Introduced == "0" {
			return "" // sorts before every version
		}
		return "v" + cmp.Or(e.Introduced, e.Fixed)
	}
	slices.SortStableFunc(events, func(a, b event) int { return semver.Compare(at(a), at(b)) })
	affected = len(events) == 0
	for _, e := range events {
		switch {
		case e == event{}:
		case semver.Compare(at(e), version) <= 0:
			affected = e.Introduced != ""
		case affected && e.Fixed != "":
			return true, at(e)
		}
	}
	return affected, ""
}
