package faults

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// inDecoder returns a fault in a file of internal/decode.
func inDecoder(name, file, old, with string) fault {
	return fault{name: name, file: "internal/decode/" + file, old: old, with: with}
}

var decoderFaults = []fault{
	inDecoder("a repeated field is taken", "typed.go", "*word&bit != 0", "OLD && !FAULT"),
	inDecoder("an integer overflows", "typed.go", "v.OverflowInt(n)", "OLD && !FAULT"),
	inDecoder("an empty slice is nil", "typed.go", "v.Set(reflect.MakeSlice(v.Type(), 0, 0))", "if !FAULT { OLD }"),
	inDecoder("a spare slice keeps its elements", "typed.go", "spare.Clear()", "if !FAULT { OLD }"),
	inDecoder("a map's values are merged", "typed.go", "elem.SetZero()", "if !FAULT { OLD }"),
	inDecoder("a time keeps its zone", "typed.go", "return t.Local()", "if FAULT { return t }; OLD"),
	inDecoder("an unmarshaler never sees null", "typed.go", "plan.method < byKnownUnmarshaler", "(OLD || FAULT)"),
	inDecoder("an unmarshaler keeps the input", "typed.go", "switch plan.method {",
		"if FAULT && plan.method == byUnmarshaler { declineIf(addressOf[json.Unmarshaler](v).UnmarshalJSON(p.raw()) != nil); return }; OLD"),
	inDecoder("a value moves after its unmarshaler ran", "plan.go", "if isMovable(t.Elem())", "OLD || FAULT"),
	inDecoder("a named pointer has methods", "plan.go", `if t.Name() == "" { //`, `if t.Name() == "" || FAULT { //`),
	inDecoder("the option string is ignored", "fields.go", `slices.Contains(options[1:], "string")`, "OLD && !FAULT"),
	inDecoder("the first of two rival fields wins", "fields.go", "len(rival.through) == len(f.through)", "OLD && !FAULT"),
	inDecoder("an embedded field hides an outer one", "fields.go", "return len(a.through) - len(b.through)", "if FAULT { return 0 }; OLD"),
	inDecoder("a kind in another case is missed", "parser.go", "!bytes.EqualFold(key, []byte(name))", "OLD || FAULT && string(key) != name"),
	inDecoder("a second kind is missed", "parser.go", "into.seen ||", "into.seen && !FAULT ||"),
	inDecoder("invalid UTF-8 is kept", "parser.go", "if size == 1", "OLD && !(FAULT && data[i] >= utf8.RuneSelf)"),
	inDecoder("surrogates are not combined", "parser.go", "utf16.IsSurrogate(unit)", "OLD && !FAULT"),
	inDecoder("nesting has no limit", "parser.go", "p.depth > maxDepth", "OLD && !FAULT"),
	inDecoder("text after the object is ignored", "json.go", "p.end()", "if !FAULT { OLD }"),
	inDecoder("an event's third member joins its object", "json.go", "s.reader.frameMembers == 2", "(OLD || FAULT)"),
	inDecoder("a number may begin with zero", "tokens.go", "data[i] == '0'", "OLD && !FAULT"),
	inDecoder("a skipped string may hold a control character", "scanner.go", "case c >= utf8.RuneSelf", "OLD || FAULT && c < ' '"),
	inDecoder("the body's error is lost", "framer.go", "return 0, r.err", "if FAULT { return 0, io.EOF }; OLD"),
	inDecoder("an integer becomes a float", "unstructured.go", "if isInteger", "OLD && !FAULT"),
	inDecoder("an item's own apiVersion is replaced", "unstructured.go", `item.GetAPIVersion() == ""`, "(OLD || FAULT)"),
	inDecoder("a hash stands for its string", "intern.go", "s == string(text)", "(OLD || FAULT)"),
	inDecoder("one kind's type serves the next", "response.go", "last.kind == string(kind)", "(OLD || FAULT)"),
	inDecoder("a Status is decoded as a list", "response.go", "obj == target", "OLD || FAULT"),
	inDecoder("a declined list keeps its items", "response.go", "obj == nil && into != nil", "OLD && !FAULT"),
	inDecoder("an object stays in its frame", "buffers.go", "class := bits.Len(uint(len(object) - 1))", "if FAULT { return object }; OLD"),
	inDecoder("a buffer that a wrapper keeps is reused", "negotiator.go", "(unwrapped ||", "(FAULT || unwrapped ||"),
	inDecoder("a strict serializer is exchanged", "stock.go", `name == "Pretty"`, `OLD || FAULT && name == "Strict"`),
	inDecoder("a protobuf object has no kind", "protobuf.go", "if kind.setsKind", "OLD && !FAULT"),
	inDecoder("a protobuf field replaces its twin", "protobuf.go", "fields[number-1] != nil", "OLD && !FAULT"),
	inDecoder("an empty protobuf list has items", "protobuf.go", `"bytes,2,")`, "OLD && !FAULT"),
	inDecoder("any protobuf type shares its buffer", "protobuf.go", "!isGenerated(kind.goType)", "OLD && !FAULT"),
}

// TestDecoderTestsCatchPlantedFaults counts a fault as caught only if a test shows a result that is not stock's.
func TestDecoderTestsCatchPlantedFaults(t *testing.T) {
	tests := filepath.Join(t.TempDir(), "decode.exe")
	build := exec.CommandContext(t.Context(), "go", "test", "-C", "../..", "-c", "-vet=off", "-overlay", overlay(t, decoderFaults), "-o", tests, "./internal/decode")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("the decoder does not build with its faults, so one needs updating: %v\n%s", err, output)
	}
	run := func(fault string, args ...string) (output []byte, err error) {
		command := exec.CommandContext(t.Context(), tests, args...)
		command.Env = append(os.Environ(), choice+"="+fault)
		return command.CombinedOutput()
	}
	if output, err := run("", "-large-frames"); err != nil {
		t.Fatalf("the tests fail with no fault chosen, so a catch would prove nothing: %v\n%s", err, output)
	}
	for _, f := range decoderFaults {
		t.Run(f.name, func(t *testing.T) {
			// The quick tests come first, and catch most faults.
			for _, pattern := range []string{"Taken|Exchanged|Keep|Equal|Fuzz|EveryValue|Protobuf|Ahead", "Depth", "EveryCase", "."} {
				if output, _ := run(f.name, "-test.run="+pattern); strings.Contains(string(output), "differs from stock") {
					return
				}
			}
			t.Error("not caught")
		})
	}
}
