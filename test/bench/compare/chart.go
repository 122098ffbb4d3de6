package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's layout, in pixels.
const (
	chartWidth = 920
	plotLeft   = 430
	plotRight  = 880
	plotTop    = 84
	lineHeight = 18
)

// chart draws each row's gain as a bar from 1× on a logarithmic axis, with a
// mark at its target. It leaves to the table the rows that need only be no worse
// and are, and those that have no gain to aim for.
func chart(sections []section, all results) string {
	type line struct {
		heading string
		outcome
	}
	var lines []line
	low, high := 0.5, 10.0
	for _, s := range sections {
		heading := []line{{heading: s.title}}
		for _, r := range s.rows {
			o := judge(r, all, false)
			if (r.target.gain > 1 || r.target == noWorse && o.verdict == missed) && o.gain > 0 && !math.IsInf(o.gain, 0) {
				lines, heading = append(append(lines, heading...), line{outcome: o}), nil
				low, high = min(low, o.gain), max(high, o.gain, r.target.gain)
			}
		}
	}
	x := func(gain float64) float64 {
		return plotLeft + (plotRight-plotLeft)*math.Log(gain/low)/math.Log(high/low)
	}
	bottom := plotTop + len(lines)*lineHeight

	var out strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12" fill="#1f2328">`, chartWidth, bottom+32)
	draw(`<title>Gain of reinform over upstream, by benchmark</title>`)
	draw(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	draw(`<text x="16" y="28" font-size="16" font-weight="bold">How many times better than upstream</text>`)
	draw(`<text x="16" y="48" fill="#59636e">Logarithmic scale; 1× is no gain. A black mark is a target, and an orange bar misses its target.</text>`)
	for gain := 1.0; gain <= high; gain *= 10 {
		draw(`<path d="M%.1f %dV%d" stroke="#d1d9e0"/>`, x(gain), plotTop-4, bottom+4)
		for _, y := range []int{plotTop - 10, bottom + 20} {
			draw(`<text x="%.1f" y="%d" text-anchor="middle" fill="#59636e">%s</text>`, x(gain), y, formatGain(gain))
		}
	}
	for i, l := range lines {
		top := plotTop + i*lineHeight
		if l.heading != "" {
			draw(`<text x="16" y="%d" font-weight="bold">%s</text>`, top+13, html.EscapeString(l.heading))
			continue
		}
		color := "#2f6fb3"
		if l.verdict == missed {
			color = "#e07b1a"
		}
		draw(`<text x="28" y="%d">%s</text>`, top+13, html.EscapeString(l.work))
		draw(`<rect x="%.1f" y="%d" width="%.1f" height="10" fill="%s"/>`, x(min(l.gain, 1)), top+4, math.Abs(x(l.gain)-x(1)), color)
		draw(`<path d="M%.1f %dv14" stroke="#1f2328" stroke-width="1.5"/>`, x(l.target.gain), top+2)
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, plotLeft-12, top+13, formatGain(l.gain))
	}
	draw(`</svg>`)
	return out.String()
}
