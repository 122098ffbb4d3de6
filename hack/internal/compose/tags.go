package compose

import (
	"go/build/constraint"
	"strings"
)

// resolveTags evaluates the given tags in a Go file's //go:build line. It
// reports whether the file applies, and returns it without those tags.
func resolveTags(text string, tags map[string]bool) (string, bool, error) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if !constraint.IsGoBuild(line) {
			continue
		}
		expr, err := constraint.Parse(line)
		if err != nil {
			return "", false, err
		}
		rest, value := simplify(expr, tags)
		if rest == nil {
			return strings.Replace(text, line, "", 1), value, nil
		}
		return strings.Replace(text, line, "//go:build "+rest.String()+"\n", 1), true, nil
	}
	return text, true, nil
}

// simplify returns what is left of expr once tags are known, or nil and its
// value if nothing is.
func simplify(expr constraint.Expr, tags map[string]bool) (constraint.Expr, bool) {
	switch expr := expr.(type) {
	case *constraint.TagExpr:
		if value, known := tags[expr.Tag]; known {
			return nil, value
		}
	case *constraint.NotExpr:
		rest, value := simplify(expr.X, tags)
		if rest == nil {
			return nil, !value
		}
		return &constraint.NotExpr{X: rest}, false
	case *constraint.AndExpr:
		return simplifyPair(expr.X, expr.Y, false, tags)
	case *constraint.OrExpr:
		return simplifyPair(expr.X, expr.Y, true, tags)
	}
	return expr, false
}

// simplifyPair handles || if decisive is true, and && if it is false: an
// operand with that value decides the result.
func simplifyPair(left, right constraint.Expr, decisive bool, tags map[string]bool) (constraint.Expr, bool) {
	x, xValue := simplify(left, tags)
	y, yValue := simplify(right, tags)
	switch {
	case (x == nil && xValue == decisive) || (y == nil && yValue == decisive):
		return nil, decisive
	case x == nil:
		return y, yValue
	case y == nil:
		return x, xValue
	case decisive:
		return &constraint.OrExpr{X: x, Y: y}, false
	}
	return &constraint.AndExpr{X: x, Y: y}, false
}
