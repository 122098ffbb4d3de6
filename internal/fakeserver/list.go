package fakeserver

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// List is ListWithContext without a context.
func (s *Server) List(options metav1.ListOptions) (runtime.Object, error) {
	return s.ListWithContext(context.Background(), options)
}

// ListWithContext returns a *corev1.ConfigMapList, or nil and an error.
func (s *Server) ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	var list *corev1.ConfigMapList
	err := s.serve(ctx, VerbList, options, func() (int, error) {
		q, err := s.parse(options, false)
		if err != nil {
			return 0, err
		}
		from, err := s.startOf(options, q)
		if err != nil {
			return 0, err
		}
		list = s.page(from, s.limitOf(options), q)
		return len(list.Items), nil
	})
	if err != nil {
		return nil, err
	}
	return list, nil
}

// cursor is the place where a page starts. Its text is the continue token.
type cursor struct {
	revision int64
	key      string
}

// newest is the revision of an inconsistent token, which goes on at whatever version is current.
const newest = -1

func (c cursor) String() string { return version(c.revision) + ":" + c.key }

func (s *Server) startOf(options metav1.ListOptions, q query) (cursor, error) {
	exact := options.ResourceVersionMatch == metav1.ResourceVersionMatchExact ||
		options.ResourceVersionMatch == "" && options.Limit > 0 && q.revision > 0
	switch {
	case options.Continue != "" && q.revision > 0:
		return cursor{}, apierrors.NewBadRequest("specifying resource version is not allowed when using continue")
	case options.Continue != "":
		return s.resume(options.Continue)
	case q.revision > s.revision:
		return cursor{}, TooLarge(q.revision, s.revision)
	case !exact:
		return cursor{revision: s.revision}, nil
	case q.revision < s.compacted:
		return cursor{}, apierrors.NewResourceExpired("The resourceVersion for the provided list is too old.")
	default:
		return cursor{revision: q.revision}, nil
	}
}

func (s *Server) resume(token string) (cursor, error) {
	number, key, found := strings.Cut(token, ":")
	revision, err := strconv.ParseInt(number, 10, 64)
	switch {
	case !found || err != nil || revision > s.revision:
		return cursor{}, apierrors.NewBadRequest(fmt.Sprintf("invalid continue token: %q", token))
	case revision == newest:
		return cursor{s.revision, key}, nil
	case revision < s.compacted:
		expired := apierrors.NewResourceExpired("The provided continue parameter is too old to display a consistent list result.")
		expired.ErrStatus.Continue = cursor{newest, key}.String()
		return cursor{}, expired
	default:
		return cursor{revision, key}, nil
	}
}

// limitOf returns the most items that the reply may hold, or 0 for all.
func (s *Server) limitOf(options metav1.ListOptions) int64 {
	fromCache := options.ResourceVersion == "0" && options.Continue == "" && !s.config.NoWatchCache
	switch {
	case options.Limit <= 0 || fromCache || s.config.IgnoreLimit:
		return 0
	case s.config.MaxPage > 0:
		return min(options.Limit, s.config.MaxPage)
	default:
		return options.Limit
	}
}

func (s *Server) page(from cursor, limit int64, q query) *corev1.ConfigMapList {
	list := &corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: version(from.revision)}}
	if q.shard != nil {
		markSharded(&list.ListMeta, q.shard.String())
	}
	objects := s.snapshot(from.revision)
	first, _ := slices.BinarySearchFunc(objects, from.key, compareKey)
	for i, object := range objects[first:] {
		if limit > 0 && int64(len(list.Items)) == limit {
			list.Continue = cursor{from.revision, keyOf(object)}.String()
			if q.labels.Empty() && q.fields.Empty() && q.shard == nil {
				list.RemainingItemCount = new(int64(len(objects) - first - i))
			}
			break
		}
		if q.matches(object) {
			list.Items = append(list.Items, *object.DeepCopy())
		}
	}
	return list
}
