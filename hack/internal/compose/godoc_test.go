package compose

import (
	"testing"

	"example.com/reinform/hack/internal/tree"
)

func TestGodocShowsOneRelease(t *testing.T) {
	files := tree.Tree{
		"p/api.go": []byte(`package p

type Informer interface {
	Run()
	none
	added
	stopper
}

type View interface {
	added
}
`),
		"p/added.go": []byte(`package p

import (
	"context"

	"k8s.io/klog/v2"
)

// added is not for readers.
type added interface {
	// Add adds.
	Add(ctx context.Context, logger klog.Logger)
}

type none interface{}
`),
		"p/old.go": []byte(`package p

type stopper interface{ Stop() }

var _ stopper

type Options struct {
	Name string
	// Size is the old one.
	Size int
}

func (o *Options) Valid() bool { return true }
`),
	}
	leftOut := tree.Tree{
		"other/new.go": []byte("package other\n\n// View is another package's.\ntype View int\n"),
		"p/new.go": []byte(`package p

// Options configures.
type Options struct {
	// Name names,
	// on two lines.
	Name string
	// Size is the new one.
	Size int
	// Shard came later.
	Shard int
}

// Valid validates.
func (o *Options) Valid() bool { return false }
`),
	}
	want := map[string]string{
		"p/api.go": `package p

import (
	"context"
	"k8s.io/klog/v2"
)

type Informer interface {
	Run()
	// Add adds.
	Add(ctx context.Context, logger klog.Logger)
	Stop()
}

type View interface {
	// Add adds.
	Add(ctx context.Context, logger klog.Logger)
}
`,
		"p/old.go": `package p

type stopper interface{ Stop() }

var _ stopper

// Options configures.
type Options struct {
	// Name names,
	// on two lines.
	Name string
	// Size is the old one.
	Size int
}

// Valid validates.
func (o *Options) Valid() bool { return true }
`,
	}
	if err := completeGodoc(files, leftOut); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"p/added.go", "p/api.go", "p/old.go"} {
		if got, exists := files[name]; string(got) != want[name] || exists != (want[name] != "") {
			t.Errorf("%s is\n%s\nwant\n%s", name, got, want[name])
		}
	}
}
