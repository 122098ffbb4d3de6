package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	goruntime "runtime"
	"slices"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"example.com/reinform/internal/decode"
	"example.com/reinform/internal/share"
)

// jobVariable holds a job as JSON, and makes this program a process that measures it.
const jobVariable = "REINFORM_SHARING_JOB"

// warmUpObjects are handled once before anything is measured, so that what a process keeps for each
// Go type does not count as the cost of a few objects.
const warmUpObjects = 20

// build is how objects are decoded and held.
type build string

const (
	upstream build = "upstream" // the stock decoder
	swapped  build = "swapped"  // our decoder
	sharing  build = "sharing"  // our decoder and ShareMemory
)

// job is one set, held in one way. Its process reads one object a line: some to warm up, then each as
// listed, then each as updated.
type job struct {
	Build   build
	Typed   bool
	Objects int
}

// usage is what a round of listing or updating took, and what the process then held.
type usage struct {
	CPU  time.Duration
	Heap int // live, beyond what it was before the list
	RSS  int // the peak so far, or 0 where that is not known
}

type result struct{ Listed, Updated usage }

// measure runs a job in a new process.
func measure(j job, listed, updated [][]byte) (result, error) {
	var r result
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	encoded, err := json.Marshal(j)
	if err != nil {
		return r, err
	}
	var lines []io.Reader
	for _, object := range slices.Concat(listed[:min(warmUpObjects, len(listed))], listed, updated) {
		lines = append(lines, bytes.NewReader(object), bytes.NewReader([]byte{'\n'}))
	}
	var stderr bytes.Buffer
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), jobVariable+"="+string(encoded), "REINFORM_FAST_DECODE=true")
	cmd.Stdin, cmd.Stderr = io.MultiReader(lines...), &stderr
	output, err := cmd.Output()
	if err != nil {
		return r, fmt.Errorf("measuring the %s build: %w: %s", j.Build, err, bytes.TrimSpace(stderr.Bytes()))
	}
	err = json.Unmarshal(output, &r)
	return r, err
}

// work is the main function of a job's process.
func work(encoded string, input io.Reader, output io.Writer) error {
	var j job
	if err := json.Unmarshal([]byte(encoded), &j); err != nil {
		return fmt.Errorf("%s: %w", jobVariable, err)
	}
	decoder, err := newDecoder(j)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(input)
	lines.Buffer(make([]byte, 8<<20), 1<<30)
	sharer := share.New()
	// round fills objects with the next lines. The budget grows with the objects, as in a streamed list.
	round := func(objects []any, cached int) error {
		for i := range objects {
			if !lines.Scan() {
				return fmt.Errorf("reading an object: %w", cmp.Or(lines.Err(), io.ErrUnexpectedEOF))
			}
			obj, err := decoder(lines.Bytes())
			if err != nil {
				return err
			}
			if j.Build == sharing {
				obj = sharer.Share(obj, objects[i], max(cached, i+1))
			}
			objects[i] = obj
		}
		return nil
	}
	if err := round(make([]any, min(warmUpObjects, j.Objects)), 0); err != nil {
		return err
	}
	sharer.Release()

	var r result
	objects := make([]any, j.Objects)
	goruntime.GC() // with the next one, this empties pools: what is in them later counts
	base := liveHeap()
	for i, used := range []*usage{&r.Listed, &r.Updated} {
		start := cpuTime()
		if err := round(objects, i*len(objects)); err != nil {
			return err
		}
		*used = usage{CPU: cpuTime() - start, Heap: liveHeap() - base, RSS: peakRSS()}
	}
	goruntime.KeepAlive([]any{objects, round})
	return json.NewEncoder(output).Encode(r)
}

// newDecoder decodes as a typed or a dynamic client does.
func newDecoder(j job) (func([]byte) (any, error), error) {
	types := scheme
	if !j.Typed {
		types = runtime.NewScheme()
	}
	codecs := serializer.NewCodecFactory(types).WithoutConversion()
	negotiator := runtime.NewClientNegotiator(codecs, schema.GroupVersion{})
	if j.Build != upstream {
		negotiator = decode.NewClientNegotiator(codecs, schema.GroupVersion{})
	}
	decoder, err := decode.Decoder(decode.WithReflector(context.Background()), negotiator, runtime.ContentTypeJSON, nil)
	return func(data []byte) (any, error) {
		var into runtime.Object
		if !j.Typed {
			into = &unstructured.Unstructured{}
		}
		obj, _, err := decoder.Decode(data, nil, into)
		return obj, err
	}, err
}

func liveHeap() int {
	goruntime.GC()
	var stats goruntime.MemStats
	goruntime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func cpuTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only on a bad argument
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// peakRSS does not ask Getrusage, whose figure includes the parent's memory at the time of the fork.
func peakRSS() int {
	status, _ := os.ReadFile("/proc/self/status")
	_, value, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kilobytes int
	_, _ = fmt.Sscan(string(value), &kilobytes)
	return kilobytes << 10
}
