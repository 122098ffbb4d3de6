package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// readFile returns a set for each kind in a user's file, in the order in which they appear.
func readFile(name string, stdin io.Reader) ([]set, error) {
	input := stdin
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	var objects userObjects
	if err := objects.read(input); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var sets []set
	for _, kind := range objects.kinds {
		sets = append(sets, kind.set())
	}
	return sets, nil
}

// userObjects sorts what a user supplies by kind, since each kind has its own informer.
type userObjects struct {
	kinds []*userKind
	count int
}

type userKind struct {
	kind            schema.GroupVersionKind
	listed, updated [][]byte
	managedFields   bool
}

// read takes any sequence of objects and lists.
func (u *userObjects) read(input io.Reader) error {
	decoder := json.NewDecoder(input)
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		switch {
		case errors.Is(err, io.EOF) && u.count > 0:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("there are no objects")
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("the JSON is cut short, after %d objects", u.count)
		case errors.As(err, new(*json.SyntaxError)):
			return fmt.Errorf("not JSON, after %d objects (use kubectl get -o json): %w", u.count, err)
		case err == nil:
			err = u.addValue(value)
		}
		if err != nil {
			return err
		}
	}
}

func (u *userObjects) addValue(value json.RawMessage) error {
	var list struct {
		APIVersion, Kind string
		Items            json.RawMessage
	}
	if json.Unmarshal(value, &list) != nil || !strings.HasSuffix(list.Kind, "List") || list.Items == nil {
		return u.addObject(value, schema.GroupVersionKind{})
	}
	var items []json.RawMessage
	if json.Unmarshal(list.Items, &items) != nil {
		return fmt.Errorf("the items of a %s are not an array", list.Kind)
	}
	for _, item := range items {
		if err := u.addObject(item, schema.FromAPIVersionAndKind(list.APIVersion, strings.TrimSuffix(list.Kind, "List"))); err != nil {
			return err
		}
	}
	return nil
}

// addObject gives an object the kind of its list if it has none, as in a server's own reply.
func (u *userObjects) addObject(data json.RawMessage, listKind schema.GroupVersionKind) error {
	u.count++
	obj := &unstructured.Unstructured{}
	if utiljson.Unmarshal(data, &obj.Object) != nil || obj.Object == nil {
		return fmt.Errorf("value %d is not a JSON object", u.count)
	}
	if obj.GetKind() == "" {
		obj.SetGroupVersionKind(listKind)
	}
	kind := obj.GroupVersionKind()
	if kind.Kind == "" || kind.Version == "" {
		return fmt.Errorf("object %d lacks a kind or a valid apiVersion", u.count)
	}
	if _, ok := obj.Object["metadata"].(map[string]any); !ok {
		return fmt.Errorf("object %d, a %s, has no metadata", u.count, kind.Kind)
	}
	listed, err := json.Marshal(obj.Object)
	if err != nil {
		return err
	}
	if typed, err := scheme.New(kind); err == nil {
		if err := utiljson.Unmarshal(listed, typed); err != nil {
			return fmt.Errorf("object %d, %q, is not a valid %s: %w", u.count, obj.GetName(), kind.Kind, err)
		}
	}
	obj.SetResourceVersion(fmt.Sprint(1e9 + u.count))
	updated, err := json.Marshal(obj.Object)
	k := u.kind(kind)
	k.listed, k.updated = append(k.listed, listed), append(k.updated, updated)
	k.managedFields = k.managedFields || len(obj.GetManagedFields()) > 0
	return err
}

func (u *userObjects) kind(kind schema.GroupVersionKind) *userKind {
	for _, k := range u.kinds {
		if k.kind == kind {
			return k
		}
	}
	u.kinds = append(u.kinds, &userKind{kind: kind})
	return u.kinds[len(u.kinds)-1]
}

func (k *userKind) set() set {
	s := set{
		name: k.kind.GroupKind().String(), typed: scheme.Recognizes(k.kind),
		encode: func() (listed, updated [][]byte, err error) { return k.listed, k.updated, nil },
	}
	if !k.managedFields {
		s.note = "no object has managedFields. An informer gets them, but kubectl hides them without --show-managed-fields."
	}
	return s
}
