package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// A probe sends single requests to a backend, and checks each reply against a line of text.
type probe struct {
	t *testing.T
	backend
}

// expectList checks a list's reply, such as "a1 b1 ..." for two objects with their values and a
// token, against the replies that are allowed. It returns the list's or the error's metadata.
func (p probe) expectList(what string, options metav1.ListOptions, allowed ...string) metav1.ListMeta {
	p.t.Helper()
	var got string
	var meta metav1.ListMeta
	if list, err := p.list(p.t.Context(), options); err != nil {
		got, meta = describeError(err)
	} else {
		var words []string
		for _, object := range list.Items {
			words = append(words, object.Name+object.Data["value"])
		}
		if meta = list.ListMeta; meta.Continue != "" {
			words = append(words, "...")
		}
		got = strings.Join(words, " ")
	}
	if !slices.Contains(allowed, got) {
		p.t.Errorf("%s: got %q, want one of %q", what, got, allowed)
	}
	return meta
}

// expectWatch checks how a watch starts: its refusal, or its first events. A watch from "" or "0"
// and a stream send their initial objects in any order, so leading additions are sorted.
func (p probe) expectWatch(what string, options metav1.ListOptions, want ...string) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	w, err := p.watch(ctx, options)
	if err != nil {
		refusal, _ := describeError(err)
		expect(p.t, what, []string{"refused " + refusal}, want)
		return
	}
	defer w.Stop()
	var got []string
	initial := 0
	for len(got) < len(want) {
		event, open := <-w.ResultChan()
		if !open {
			got = append(got, "closed")
			break
		}
		if event.Type == watch.Added && initial == len(got) {
			initial++
		}
		got = append(got, describeEvent(event))
	}
	slices.Sort(got[:initial])
	expect(p.t, what, got, want)
}

func describeEvent(event watch.Event) string {
	object, ok := event.Object.(*corev1.ConfigMap)
	switch {
	case !ok:
		text, _ := describeError(apierrors.FromObject(event.Object))
		return fmt.Sprint(event.Type, " ", text)
	case object.Annotations[metav1.InitialEventsAnnotationKey] == "true":
		return fmt.Sprint(event.Type, " end of initial events")
	default:
		return fmt.Sprint(event.Type, " ", object.Name, object.Data["value"])
	}
}

func describeError(err error) (string, metav1.ListMeta) {
	var failure apierrors.APIStatus
	if !errors.As(err, &failure) {
		return err.Error(), metav1.ListMeta{}
	}
	status := failure.Status()
	text := strings.TrimSpace(fmt.Sprint(status.Code, " ", status.Reason))
	if apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge) {
		text += " too large"
	}
	return text, status.ListMeta
}
