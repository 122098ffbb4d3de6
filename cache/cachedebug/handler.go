package cachedebug

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"example.com/reinform/cache"
)

// Handler returns a handler that reports [cache.Statuses] at whatever path it is given, with failing
// and stale informers first. It takes these query parameters:
//
//	format  html or json. Without it, the Accept header decides, and the default is html.
//	q       only informers whose name or reflector has this text, in either case
//	limit   how many informers to show, from 1 to 1000; the default is 100
//	offset  how many to skip
//
// It checks no credentials. It shows the names of types, handlers, scopes, source files and refused
// objects, so serve it only where you would serve net/http/pprof.
func Handler() http.Handler { return handler{statuses: cache.Statuses} }

type handler struct{ statuses func() []cache.InformerStatus }

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the method must be GET or HEAD", http.StatusMethodNotAllowed)
		return
	}
	q, err := parseQuery(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	statuses := h.statuses()
	result := newReport(statuses, q, time.Now())

	var body bytes.Buffer
	contentType := "text/html; charset=utf-8"
	if q.json {
		contentType, err = "application/json", json.NewEncoder(&body).Encode(result)
	} else {
		err = writePage(&body, result)
	}
	if err != nil {
		http.Error(w, "unable to write the report: "+err.Error(), http.StatusInternalServerError)
		return
	}
	header.Set("Content-Type", contentType)
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	header.Add("Vary", "Accept")
	_, _ = body.WriteTo(w) // fails only if the client has gone
}

const (
	defaultLimit = 100
	maxLimit     = 1000
)

// A query is what one request asks for.
type query struct {
	json          bool
	filter        string
	offset, limit int
}

func parseQuery(r *http.Request) (q query, err error) {
	values := r.URL.Query()
	switch values.Get("format") {
	case "":
		q.json = prefersJSON(r.Header.Values("Accept"))
	case "json":
		q.json = true
	case "html":
	default:
		return q, fmt.Errorf("format is %.40q, and must be html or json", values.Get("format"))
	}
	if q.filter = strings.TrimSpace(values.Get("q")); len(q.filter) > maxText {
		return q, fmt.Errorf("q is %d bytes long, and must be at most %d", len(q.filter), maxText)
	}
	if q.limit, err = parseNumber(values, "limit", defaultLimit, 1, maxLimit); err != nil {
		return q, err
	}
	q.offset, err = parseNumber(values, "offset", 0, 0, math.MaxInt32)
	return q, err
}

func parseNumber(values url.Values, name string, unset, least, most int) (int, error) {
	text := values.Get(name)
	if text == "" {
		return unset, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%s is %.40q, and must be a number from %d to %d", name, text, least, most)
	}
	return n, nil
}

// prefersJSON reports whether Accept headers name JSON, with a greater weight than they give HTML by name.
func prefersJSON(accept []string) bool {
	weights := map[string]float64{}
	for entry := range strings.SplitSeq(strings.Join(accept, ","), ",") {
		mediaType, parameters, err := mime.ParseMediaType(entry)
		if err != nil {
			continue
		}
		if weights[mediaType], err = strconv.ParseFloat(parameters["q"], 64); err != nil {
			weights[mediaType] = 1
		}
	}
	return weights["application/json"] > weights["text/html"]
}
