package compose

import (
	"strings"
	"testing"

	"example.com/reinform/hack/internal/tree"
)

const (
	sampleConfig = `package rest

import rt "k8s.io/apimachinery/pkg/runtime"

// rt.NewClientNegotiator(s, gv) in a comment is no call.
var a, b rt.ClientNegotiator = rt.NewClientNegotiator(s, gv), rt.NewClientNegotiator(
	s, gv)
`
	sampleRequest = `package rest

import "context"

func list(resp int, c context.Context) { d, err = r.content.Negotiator.Decoder(t, p) }

func watch(ctx context.Context) { go func() { r.Negotiator.StreamDecoder(t, nil) }() }
`
)

func TestPatchRest(t *testing.T) {
	patched, err := patchRest(tree.Tree{restConfig: []byte(sampleConfig), restRequest: []byte(sampleRequest)})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		restConfig: strings.NewReplacer("= rt.New", "= reinformNew", ", rt.New", ", reinformNew").Replace(sampleConfig),
		restRequest: strings.NewReplacer(
			"r.content.Negotiator.Decoder(", "reinformDecoder(c, r.content.Negotiator, ",
			"r.Negotiator.StreamDecoder(", "reinformStreamDecoder(ctx, r.Negotiator, ").Replace(sampleRequest),
	} {
		if got := string(patched[name]); got != want+patchedNote {
			t.Errorf("%s became:\n%s", name, got)
		}
	}
}

func TestPatchRestSaysWhatDoesNotMatch(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{", rt.NewClientNegotiator(", ", mine(", "config.go has 1 calls of runtime.NewClientNegotiator"},
		{" rt.ClientNegotiator", "", "no use for its import"},
		{"c context.Context", "_ context.Context", "takes no context"},
		{"StreamDecoder(t, nil)", "StreamDecoder(t, nil, more)", "0 calls of Negotiator.StreamDecoder"},
		{"func watch", "fun watch", "request.go:7"},
	} {
		change := func(text string) []byte { return []byte(strings.Replace(text, c.from, c.to, 1)) }
		patched, err := patchRest(tree.Tree{restConfig: change(sampleConfig), restRequest: change(sampleRequest)})
		if len(patched) > 0 || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %d files and %v", c, len(patched), err)
		}
	}
}
