// Code generated from ../upstream/kit_before_v36.go by go generate. DO NOT EDIT.

//go:build before_v36

package ours

import (
	"example.com/reinform/cache"

	"example.com/reinform/test/differential/internal/subject"
)

// Loggers, backoffs, metrics and checkers came with v0.36.

func laterReflectorOptions(*cache.ReflectorOptions, subject.Options)        {}
func laterSharedOptions(*cache.SharedIndexInformerOptions, subject.Options) {}
func laterInformerOptions(*cache.InformerOptions, subject.Options)          {}
func checkerOf(cache.Controller) (string, <-chan struct{})                  { return "", nil }
