package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"example.com/reinform/test/internal/corpus"
)

// scheme has the kinds that can be measured as typed objects.
var scheme = runtime.NewScheme()

func init() {
	utilruntime.Must(clientscheme.AddToScheme(scheme))
	utilruntime.Must(corpus.AddToScheme(scheme))
}

// set is the objects of one informer.
type set struct {
	name  string
	typed bool // scheme has their kind
	note  string
	// encode returns the JSON of each object as it is listed, and after an update.
	encode func() (listed, updated [][]byte, err error)
}

const seed = 1

// generatedSets returns each named set at two sizes. size may be 0.
func generatedSets(names string, size int) ([]set, error) {
	var sets []set
	for name := range strings.SplitSeq(names, ",") {
		var generate func(size int) corpus.Set
		small := 1000
		switch name {
		case "pods":
			generate = func(size int) corpus.Set { return corpus.NewCluster(seed, size) }
		case "workflows":
			generate, small = func(size int) corpus.Set { return corpus.NewWorkflows(seed, size, 50) }, 300
		case "unrelated":
			generate = func(size int) corpus.Set { return corpus.NewUnrelated(seed, size) }
		default:
			return nil, fmt.Errorf("there is no set %q: choose from pods, workflows and unrelated", name)
		}
		if size > 0 {
			small = size
		}
		for _, objects := range []corpus.Set{generate(small), generate(10 * small)} {
			sets = append(sets, set{name: name, typed: true, encode: func() (listed, updated [][]byte, err error) {
				if listed, err = encodeVersion(objects, 0); err == nil {
					updated, err = encodeVersion(objects, 1)
				}
				return listed, updated, err
			}})
		}
	}
	return sets, nil
}

func encodeVersion(objects corpus.Set, version int) (encoded [][]byte, err error) {
	encoded = make([][]byte, objects.Len())
	for i := 0; i < len(encoded) && err == nil; i++ {
		encoded[i], err = json.Marshal(objects.Object(i, version))
	}
	return encoded, err
}
