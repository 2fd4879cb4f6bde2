// Lays out a `Document` of reports/document.py as a PDF. report.html does the same for HTML.
#let report = json(bytes(sys.inputs.document))
#let accent = rgb("#1f4e6b")
#let muted = luma(85)
#let row-line = 0.4pt + luma(215)
#let outcome-colors = (
  pass: rgb("#0b6aa2"),
  fail: rgb("#a3271f"),
  inconclusive: rgb("#94600a"),
  not-assessed: luma(100),
)

#set document(title: report.title + ": " + report.subject, author: report.laboratory_name)
#set text(font: "Libertinus Serif", size: 10pt, lang: report.language, ligatures: false)
#set par(leading: 0.5em, spacing: 0.8em)
#set block(spacing: 0.8em)
#set table.cell(breakable: false)
// A word that is longer than any real one may break anywhere, instead of overflowing its cell.
#show regex("\\S{24,}"): word => word.text.clusters().map(box).join()
#show heading: title => block(
  width: 100%, above: 1.25em, below: 0.55em, inset: (bottom: 3pt), sticky: true,
  stroke: (bottom: 0.7pt + accent), text(size: 11.5pt, fill: accent, title.body),
)
#set page(
  paper: "a4",
  margin: (x: 18mm, top: 16mm, bottom: 22mm),
  foreground: if report.draft_mark != "" {
    rotate(-50deg, box(width: 300mm, text(
      size: 90pt, weight: "bold", fill: rgb(160, 0, 0, 30), report.draft_mark,
    )))
  },
  footer: context {
    set text(size: 8.5pt, fill: muted)
    let page-label = report.page_label
      .replace("{page}", str(counter(page).get().first()))
      .replace("{pages}", str(counter(page).final().first()))
    let parts = (report.laboratory_name, report.reference).filter(part => part != "")
    block(inset: (top: 4pt), stroke: (top: row-line), grid(
      columns: (1fr, auto), column-gutter: 8mm, parts.join(" · "), page-label,
    ))
  },
)

#let show-paragraph(paragraph) = {
  let style = paragraph.style
  if style in outcome-colors {
    let color = outcome-colors.at(style)
    block(
      width: 100%, inset: 9pt, fill: color.lighten(92%), stroke: (left: 3pt + color),
      text(size: 12pt, weight: "semibold", paragraph.text),
    )
  } else if style == "warning" {
    block(width: 100%, inset: 6pt, stroke: 0.7pt + outcome-colors.inconclusive, paragraph.text)
  } else if style == "note" {
    block(text(size: 8.5pt, fill: muted, paragraph.text))
  } else {
    block(text(weight: if style == "strong" { "bold" } else { "regular" }, paragraph.text))
  }
}

#let show-cell(cell) = {
  if cell.bar != none {
    let (value, low, high) = cell.bar
    block(width: 100%, height: 7pt, {
      place(rect(width: value * 100%, height: 7pt, fill: rgb("#9cc7e0")))
      place(horizon, dx: low * 100%, line(length: (high - low) * 100%, stroke: 0.8pt + accent))
    })
  } else if cell.style in outcome-colors {
    let weight = if cell.style == "not-assessed" { "regular" } else { "bold" }
    text(weight: weight, fill: outcome-colors.at(cell.style), cell.text)
  } else if cell.style == "italic" {
    emph(cell.text)
  } else if cell.style == "strong" {
    strong(cell.text)
  } else {
    cell.text
  }
}

#let show-table(data) = {
  set text(size: 9.5pt)
  table(
    columns: data.columns.map(column => column.width_percent * 1%),
    align: (x, y) => {
      let horizontal = if data.columns.at(x).align == "right" { right } else { left }
      horizontal + if y == 0 { bottom } else { top }
    },
    inset: (x, _) => {
      let follows-number = x > 0 and data.columns.at(x).align == "left"
      (left: if follows-number { 9pt } else { 4pt }, right: 4pt, y: 3.6pt)
    },
    stroke: (bottom: row-line, rest: none),
    fill: (_, y) => if y == 0 { accent.lighten(92%) },
    table.header(..data.columns.map(column => text(size: 8.5pt, weight: "bold", column.title))),
    ..data.rows.flatten().map(show-cell),
  )
}

#let show-fields(data) = table(
  columns: (data.label_width_percent * 1%, 1fr) * data.column_count,
  inset: (x: 4pt, y: 3.4pt),
  stroke: none,
  ..data.fields.map(((name, value)) => (text(fill: muted, name), value)).flatten(),
)

#let show-gallery(data) = table(
  columns: (1fr, 122mm),
  align: horizon,
  inset: (x: 4pt, y: 1.5pt),
  stroke: none,
  ..data.rows.map(((name, files)) => (
    show-cell(name),
    stack(dir: ltr, spacing: 1.2mm, ..files.map(file => image(file, width: 18mm, height: 18mm))),
  )).flatten(),
)

#let show-signatures(data) = block(above: 14mm, grid(
  columns: (1fr, 1fr),
  column-gutter: 14mm,
  ..data.signers.map(((role, name, time)) => block(
    width: 100%, inset: (top: 4pt), stroke: (top: 0.5pt),
    [#role: #strong(name) \ #text(size: 9pt, fill: muted, time)],
  )),
))

#let block-functions = (
  paragraph: show-paragraph,
  table: show-table,
  fields: show-fields,
  gallery: show-gallery,
  signatures: show-signatures,
)

#if report.logo != none or report.laboratory_name != "" or report.address_lines != () {
  block(width: 100%, inset: (bottom: 8pt), below: 14pt, stroke: (bottom: 1.5pt + accent), grid(
    columns: (auto, 1fr),
    column-gutter: 8mm,
    align: (left + horizon, right + horizon),
    if report.logo != none {
      context {
        let size = measure(image(report.logo))
        image(report.logo, width: calc.min(60mm, size.width / size.height * 20mm))
      }
    },
    {
      text(size: 13pt, weight: "bold", fill: accent, report.laboratory_name)
      for address-line in report.address_lines {
        linebreak()
        text(size: 9pt, fill: muted, address-line)
      }
    },
  ))
}
#block(below: 12pt, grid(
  columns: (1fr, auto),
  column-gutter: 8mm,
  row-gutter: 8pt,
  align: (x, y) => (if x == 0 { left } else { right }) + (if y == 0 { bottom } else { top }),
  text(size: 19pt, weight: "bold", report.title), text(size: 12pt, strong(report.reference)),
  text(size: 12pt, report.subject), text(fill: muted, report.date),
))
#for section in report.sections {
  block(width: 100%, above: 1.4em, breakable: section.is_breakable, {
    if section.heading != "" { heading(section.heading) }
    for data in section.blocks { block-functions.at(data.kind)(data) }
  })
}
