package cachedebug

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"

	"example.com/reinform/cache"
)

const password = "hunter2"

func secret() *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "prod", Name: "db", ResourceVersion: "1", Annotations: map[string]string{"applied": password}},
		Data:       map[string][]byte{"password": []byte(password)},
	}
}

// replying is a ListerWatcher whose lists all get one reply, and whose watches have at most one event.
type replying struct {
	list, added runtime.Object
	err         error
}

func (r replying) List(metav1.ListOptions) (runtime.Object, error) { return r.list, r.err }
func (r replying) IsWatchListSemanticsUnSupported() bool           { return true }

func (r replying) Watch(metav1.ListOptions) (watch.Interface, error) {
	watcher := watch.NewFakeWithChanSize(1, false)
	if r.added != nil {
		watcher.Add(r.added)
	}
	return watcher, nil
}

// itemless has the header of a list, and no Items.
type itemless struct {
	metav1.Status
	Secret corev1.Secret
}

// start runs an informer, with no log, until the test ends.
func start(t testing.TB, informer cache.SharedInformer) {
	var running wait.Group
	running.StartWithContext(klog.NewContext(t.Context(), klog.Logger{}), informer.RunWithContext)
	t.Cleanup(running.Wait)
}

func expectNoPassword(t *testing.T, body string) {
	t.Helper()
	asNumbers := strings.Trim(fmt.Sprintf("%d", []byte(password)), "[]")
	for _, form := range []string{password, base64.RawStdEncoding.EncodeToString([]byte(password)), asNumbers, "0x68, 0x75"} {
		if strings.Contains(body, form) {
			t.Errorf("the reply has the password, as %q:\n%s", form, body)
		}
	}
}

func TestRunningInformersShowNoSecret(t *testing.T) {
	listed := replying{list: &corev1.SecretList{Items: []corev1.Secret{*secret()}}}
	quote := func(obj any) error { return fmt.Errorf("%+v is wrong", obj) }
	for name, c := range map[string]struct {
		source    replying
		key       cache.KeyFunc
		transform cache.TransformFunc
		want      fault
	}{
		"transform in a list": {
			source: listed, transform: func(obj any) (any, error) { return nil, quote(obj) },
			want: fault{Summary: "unable to sync list result", GoType: "*errors.errorString"},
		},
		"transform in a watch": {
			source: replying{list: &corev1.SecretList{}, added: secret()}, transform: func(obj any) (any, error) { return nil, quote(obj) },
			want: fault{Summary: "the transform, the key function or the store returned an error", GoType: "*errors.errorString", Object: "prod/db"},
		},
		"key function": {
			source: listed, key: func(obj any) (string, error) { return "", cache.KeyError{Obj: obj, Err: io.EOF} },
			want: fault{Summary: "the key function failed", GoType: "*errors.errorString", Object: "prod/db"},
		},
		"reply that is no list": {
			source: replying{list: &itemless{Secret: *secret()}},
			want:   fault{Summary: "unable to understand list result", GoType: "*errors.errorString"},
		},
		"server's message": {
			source: replying{err: apierrors.NewInternalError(quote(secret()))},
			want:   fault{Summary: "the server answered 500 Internal Server Error", Code: 500, GoType: "*errors.StatusError"},
		},
		"error that looks like a refusal": {
			source: replying{err: errors.New("unable to store " + password + ": no")},
			want:   fault{Summary: "failed to list", GoType: "*errors.errorString"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withoutRateLimitedErrors(t)
			synctest.Test(t, func(t *testing.T) {
				informer := cache.NewSharedIndexInformerWithOptions(c.source, &corev1.Secret{}, cache.SharedIndexInformerOptions{KeyFunc: c.key})
				if err := informer.SetTransform(c.transform); err != nil {
					t.Fatal(err)
				}
				start(t, informer)
				synctest.Wait()
				if err := cache.Statuses()[0].LastError; err == nil || !strings.Contains(err.Error(), password) {
					t.Fatalf("this case tests nothing, because its error does not quote the Secret: %v", err)
				}
				expectNoPassword(t, get(t, Handler(), "/")+get(t, Handler(), "/?format=json"))
				expect(t, "last error", getJSON(t, Handler(), "").Informers[0].LastError, &c.want)
			})
		})
	}
}

func TestNoteShowsNoError(t *testing.T) {
	t.Setenv("REINFORM_PAGE_SIZE", "Secret=10")
	withoutRateLimitedErrors(t)
	synctest.Test(t, func(t *testing.T) {
		start(t, cache.NewSharedInformer(replying{err: errors.New(password)}, &metav1.PartialObjectMetadata{}, 0))
		synctest.Wait()
		if notes := cache.Statuses()[0].Notes; !strings.Contains(fmt.Sprint(notes), password) {
			t.Fatalf("this tests nothing, because no note quotes the error: %q", notes)
		}
		expectNoPassword(t, get(t, Handler(), "/")+get(t, Handler(), "/?format=json"))
		expect(t, "notes", getJSON(t, Handler(), "").Informers[0].Notes, []string{"the variables that name kinds have no effect, because the kind is unknown"})
	})
}

func TestErrorsBecomeFixedSentences(t *testing.T) {
	request := func(err error) error {
		return &url.Error{Op: "Get", URL: "https://server/?continue=" + password, Err: err}
	}
	for want, err := range map[string]error{
		syscall.ECONNREFUSED.Error():                request(&net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}),
		"the server's name could not be resolved":   request(&net.DNSError{Err: password}),
		"the server's certificate was not accepted": request(&tls.CertificateVerificationError{Err: errors.New(password)}),
		"the request timed out":                     request(context.DeadlineExceeded),
		"the request was cancelled":                 request(context.Canceled),
		"the reply was cut short":                   request(io.ErrUnexpectedEOF),
		"the key function failed":                   cache.KeyError{Obj: secret(), Err: io.EOF},
		"the watch closed at once, with no event":   &cache.VeryShortWatchError{Name: password},
		"the server answered 403 Forbidden":         apierrors.NewGenericServerResponse(403, "GET", schema.GroupResource{}, password, password, 0, true),
		"the server answered 599":                   &apierrors.StatusError{ErrStatus: metav1.Status{Code: 599, Reason: password, Message: password}},
		"unable to sync list result":                errors.New("unable to sync list result: " + password),
		"an error whose text is only in the log":    errors.Join(errors.New(password), base64.CorruptInputError(1)),

		"the object does not fit its Go type, at a field of type int": &json.UnmarshalTypeError{Value: "number " + password, Field: password, Type: reflect.TypeFor[int]()},
	} {
		s := healthy(1, "*v1.Secret", 0)
		s.LastError, s.Refusals = err, []error{fmt.Errorf("unable to store prod/db: %w", err)}
		expectNoPassword(t, get(t, serving(s), "/")+get(t, serving(s), "/?format=json"))
		expect(t, "summary", getJSON(t, serving(s), "").Informers[0].LastError.Summary, want)
	}
}

// withoutRateLimitedErrors removes the error handler that sleeps by the real clock, which a bubble cannot wait out.
func withoutRateLimitedErrors(t *testing.T) {
	handlers := utilruntime.ErrorHandlers
	utilruntime.ErrorHandlers = nil
	t.Cleanup(func() { utilruntime.ErrorHandlers = handlers })
}
