package reflector

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
)

// listThrough returns the error that a real client gives for one list.
func listThrough(t *testing.T, config rest.Config) error {
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	config.GroupVersion, config.NegotiatedSerializer = &corev1.SchemeGroupVersion, serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(&config)
	if err != nil {
		t.Fatal(err)
	}
	// The client's own retries take ten seconds, and end in the same error.
	_, err = client.Get().Resource("configmaps").MaxRetries(0).Do(t.Context()).Get()
	if err == nil {
		t.Fatal("the list worked")
	}
	return err
}

type connectionKey struct{}

func connectionOf(r *http.Request) *net.TCPConn {
	return r.Context().Value(connectionKey{}).(*tls.Conn).NetConn().(*net.TCPConn)
}

// serve starts a server on loopback that has no use but to fail.
func serve(t *testing.T, http2 bool, handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handle)
	server.EnableHTTP2, server.Config.ErrorLog = http2, log.New(io.Discard, "", 0)
	server.Config.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, c)
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestEveryAbortedReplyHalvesThePage(t *testing.T) {
	half := func(contentType, body string, length bool) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", contentType)
			if length {
				w.Header().Set("Content-Length", "9999")
			}
			fmt.Fprint(w, body)
			w.(http.Flusher).Flush()
		}
	}
	const list = `{"apiVersion":"v1","kind":"ConfigMapList","items":[{"metadata":`
	beginnings := map[string]func(http.ResponseWriter){
		"before the header": func(http.ResponseWriter) {},
		"in the body":       half(runtime.ContentTypeJSON, list, false),
		"in a sized body":   half(runtime.ContentTypeJSON, list, true),
		"in protobuf":       half(runtime.ContentTypeProtobuf, "k8s\x00\x0a\x13\x0a\x02v1", false),
	}
	endings := map[string]func(*http.Request){
		"aborted":   func(*http.Request) { panic(http.ErrAbortHandler) },
		"closed":    func(r *http.Request) { _ = connectionOf(r).Close() },
		"reset":     func(r *http.Request) { _, _ = connectionOf(r).SetLinger(0), connectionOf(r).Close() },
		"timed out": func(r *http.Request) { <-r.Context().Done() },
		"ended":     func(*http.Request) {}, // by a proxy that hides the abort
	}
	for _, http2 := range []bool{false, true} {
		for where, begin := range beginnings {
			for how, end := range endings {
				if how == "ended" && where == "before the header" {
					continue
				}
				t.Run(fmt.Sprintf("http2=%t/%s %s", http2, how, where), func(t *testing.T) {
					reached := make(chan struct{}, 1)
					server := serve(t, http2, func(w http.ResponseWriter, r *http.Request) {
						if (r.ProtoMajor == 2) != http2 {
							t.Errorf("the request came over %s", r.Proto)
						}
						select {
						case reached <- struct{}{}:
						default:
						}
						begin(w)
						end(r)
					})
					// The dialer keeps the transport out of the client's cache, and its idle connections closable.
					config := rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}, Dial: new(net.Dialer).DialContext}
					if how == "timed out" {
						config.Timeout = 50 * time.Millisecond
					}
					err := listThrough(t, config)
					// On a busy machine the time can run out before the request is sent.
					for ; len(reached) == 0 && config.Timeout > 0 && config.Timeout < time.Minute; err = listThrough(t, config) {
						config.Timeout *= 2
					}
					if !isPageTooHeavy(err) {
						t.Errorf("not recognised: %v", err)
					}
				})
			}
		}
	}
}

func TestRequestThatWasNeverSentKeepsThePage(t *testing.T) {
	// This listener accepts nothing, so no handshake ends.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	dialFails := func(err error) func(context.Context, string, string) (net.Conn, error) {
		return func(context.Context, string, string) (net.Conn, error) { return nil, err }
	}
	for name, config := range map[string]rest.Config{
		"dial timeout":      {Dial: (&net.Dialer{Deadline: time.Unix(1, 0)}).DialContext},
		"name lookup":       {Dial: dialFails(&net.DNSError{Err: "i/o timeout", IsTimeout: true})},
		"handshake timeout": {Transport: &http.Transport{TLSHandshakeTimeout: time.Millisecond}},
	} {
		config.Host = "https://" + listener.Addr().String()
		if err := listThrough(t, config); isPageTooHeavy(err) {
			t.Errorf("%s: taken for a heavy page: %v", name, err)
		}
	}
}
