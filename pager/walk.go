package pager

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
)

// A walk follows one chain of continue tokens, from a first page on. It follows none twice.
type walk struct {
	fetch     ListPageFunc
	options   metav1.ListOptions // of the next request
	followed  sets.Set[string]
	continued bool
}

func (p *ListPager) begin(options metav1.ListOptions) *walk {
	if options.Limit == 0 {
		options.Limit = p.PageSize
	}
	return &walk{fetch: p.PageFn, options: options}
}

func (w *walk) page(ctx context.Context) (runtime.Object, metav1.ListInterface, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	page, err := w.fetch(ctx, w.options)
	if err != nil {
		return nil, nil, err
	}
	header, err := meta.ListAccessor(page)
	if err != nil {
		return nil, nil, fmt.Errorf("returned object must be a list: %v", err) //nolint:errorlint // Upstream does not wrap it.
	}
	return page, header, nil
}

// follow prepares the request for token, and reports whether there is one to
// make. The token fixes the resourceVersion: with it, a server accepts only "" and "0".
func (w *walk) follow(token, resourceVersion string) (bool, error) {
	if token == "" {
		return false, nil
	}
	if token == w.options.Continue || w.followed.Has(token) {
		return false, fmt.Errorf("the list would never end: continue token %q was returned twice", token)
	}
	if w.followed == nil {
		w.followed = sets.New[string]()
	}
	w.followed.Insert(token)
	w.continued = true
	w.options.Continue, w.options.ResourceVersion, w.options.ResourceVersionMatch = token, resourceVersion, ""
	return true, nil
}
