package fakeserver

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// query is a request's options, checked and parsed.
type query struct {
	revision int64 // 0 for "" and "0"
	labels   labels.Selector
	fields   fields.Selector
	shard    ShardSelector // nil unless the server applies one
}

func (s *Server) parse(options metav1.ListOptions, isWatch bool) (query, error) {
	problems := validation.ValidateListOptions(&internalversion.ListOptions{
		Watch:                isWatch,
		ResourceVersion:      options.ResourceVersion,
		ResourceVersionMatch: options.ResourceVersionMatch,
		SendInitialEvents:    options.SendInitialEvents,
		Continue:             options.Continue,
	}, !s.config.NoStreaming)
	if len(problems) > 0 {
		return query{}, apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "ListOptions"}, "", problems)
	}

	var q query
	var err error
	if q.labels, err = labels.Parse(options.LabelSelector); err != nil {
		return query{}, apierrors.NewBadRequest(err.Error())
	}
	if q.fields, err = fields.ParseSelector(options.FieldSelector); err != nil {
		return query{}, apierrors.NewBadRequest(err.Error())
	}
	if options.ResourceVersion != "" {
		revision, err := strconv.ParseUint(options.ResourceVersion, 10, 63)
		if err != nil && isWatch {
			problem := field.Invalid(field.NewPath("resourceVersion"), options.ResourceVersion, err.Error())
			return query{}, apierrors.NewInvalid(schema.GroupKind{Kind: "configmaps"}, "", field.ErrorList{problem})
		}
		if err != nil {
			return query{}, apierrors.NewBadRequest(fmt.Sprintf("invalid resource version: %v", err))
		}
		q.revision = int64(revision)
	}
	for _, shard := range s.config.Shards {
		if shard.String() == ShardOf(options) {
			q.shard = shard
		}
	}
	return q, nil
}

func (q query) matches(object *corev1.ConfigMap) bool {
	if object == nil || !q.labels.Matches(labels.Set(object.Labels)) {
		return false
	}
	if !q.fields.Empty() && !q.fields.Matches(fields.Set{"metadata.namespace": object.Namespace, "metadata.name": object.Name}) {
		return false
	}
	if q.shard == nil {
		return true
	}
	inShard, err := q.shard.Matches(object)
	return inShard && err == nil
}
