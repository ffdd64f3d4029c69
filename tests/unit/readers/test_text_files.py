"""CSV and its kin, as people and programs save them."""

import pytest
from readers import source

CLEAN = """\
id,date,country,product,units,revenue
00123,2026-01-15,DE,Café crème,12,1042.5
00124,2026-02-03,NA,Tea,1500,85.75
00125,2026-03-24,FR,Müsli,7,-12345.6
"""
TABLE = [
    ["id", "date", "country", "product", "units", "revenue"],
    ["00123", "2026-01-15", "DE", "Café crème", 12, 1042.5],
    ["00124", "2026-02-03", "NA", "Tea", 1500, 85.75],
    ["00125", "2026-03-24", "FR", "Müsli", 7, -12345.6],
]
TYPES = ["str", "datetime64[us]", "str", "str", "int64", "float64"]
HEADER, *LINES = CLEAN.splitlines(keepends=True)
GERMAN = """\
Umsatz 2026;;;;;
Stand: 01.04.2026

id;date;country;product;units;revenue
00123;15.01.2026;DE;Café crème;12;1.042,50 €
00124;03.02.2026;NA;Tea;1.500;85,75 €
00125;24.03.2026;FR;Müsli;7;-12.345,60 €
Summe;;;;1.519;-11.217,35 €
""".replace("\n", "\r\n").encode("cp1252")


def changed(**columns):
    rows = [line.rstrip("\n").split(",") for line in LINES]
    for name, values in columns.items():
        for row, value in zip(rows, values, strict=True):
            row[TABLE[0].index(name)] = f'"{value}"' if "," in value else value
    return HEADER + "".join(",".join(row) + "\n" for row in rows)


def quoted(mark):
    lines = (line.split(",") for line in CLEAN.splitlines())
    return "\n".join(",".join(f"{mark}{cell}{mark}" for cell in line) for line in lines)


VARIATIONS = {
    "clean": CLEAN,
    "all at once": GERMAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16")},
    "big-endian": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "accents apart": CLEAN.replace("é", "e\u0301"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr and a title": f"Sales\n\n{CLEAN}".replace("\n", "\r"),
    "blank lines": f"\n\n{HEADER}\n" + "   \n".join(LINES) + "\n\n",
    "bare separators": f",,,,,\n{HEADER}{LINES[0]},,,,,\n{LINES[1]}{LINES[2]}" + ",,,,,\n" * 30,
    **{f"separator {sep!r}": CLEAN.replace(",", sep) for sep in (";", "\t", "|", ", ", " | ")},
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "sep line after a mark": ("sep=;\n" + CLEAN.replace(",", ";")).encode("utf-8-sig"),
    "all quoted": quoted('"'),
    "single quotes": quoted("'"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + "".join(LINES).replace("\n", ",\n"),
    "an empty first column": "".join(f",{line}" for line in (HEADER, *LINES)),
    "padded names": CLEAN.replace("id,date,", " id ,date ,"),
    "padded values": CLEAN.replace(",DE,", ", DE ,").replace(",12,", ", 12 ,"),
    "title": f"Sales, first quarter\n\n{CLEAN}",
    "details": f"Account:,12345\nFrom:,2026-01-01,to,2026-03-31\n{CLEAN}",
    "comments": f"# exported\n# by: the shop, at night\n{CLEAN}",
    "group names": f"Order,Order,Place,Item,Sold,Sold\n{CLEAN}",
    "underlined header": f"{HEADER}--,----,,,-,-\n{''.join(LINES)}",
    "nul after a text": CLEAN.replace("Tea", "Tea\0"),
    "unix times": changed(date=["1768435200", "1770076800", "1774310400"]),
    "repeated header": HEADER + LINES[0] + HEADER + LINES[1] + LINES[2],
    "total": f"{CLEAN}Total,,,,1519,-11217.35\n",
    "total without a label": f"{CLEAN},,,,1519,-11217.35\n",
    "total on top": f"{HEADER},,,Grand total,1519,-11217.35\n{''.join(LINES)}",
    "subtotals": f"{HEADER}{LINES[0]}{LINES[1]},,Subtotal,,1512,1128.25\n{LINES[2]}"
    ",,Subtotal,,7,-12345.6\n\n合计,,,,1519,-11217.35\nAll figures in euros\n",
    "footnote": f"{CLEAN}\nAll figures in euros\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "excel's way to keep zeros": changed(id=['="00123"', '="00124"', '="00125"']),
    "thousands": changed(units=["12", "1,500", "7"], revenue=["1,042.50", "85.75", "-12,345.60"]),
    "dollars": changed(revenue=["$1,042.50", "$85.75", "-$12,345.60"]),
    "accountants": changed(revenue=["$ 1,042.50 ", "$ 85.75 ", "$ (12,345.60)"]),
    "codes": changed(revenue=["CHF 1'042.50", "CHF 85.75", "CHF -12'345.60"]),
    "french": changed(revenue=["1\u202f042,50", "85,75", "−12\u202f345,60"]),
    "minus behind": changed(revenue=["1042.5", "85.75", "12345.6-"]),
    "exponents": changed(revenue=["1.0425E+03", "8.575e1", "-1.23456E4"]),
    "wide digits": changed(units=["１２", "1500", "7"]),
    "units": changed(units=["12 kg", "1500 kg", "7 kg"]),
    "day first": changed(date=["15/01/2026", "03/02/2026", "24/03/2026"]),
    "month first": changed(date=["1/15/26", "2/3/26", "3/24/26"]),
    "year first": changed(date=["2026/01/15", "2026/2/3", "2026/03/24"]),
    "month names": changed(date=["15-Jan-26", "3-Feb-26", "24-Mar-26"]),
    "long dates": changed(date=["January 15, 2026", "February 3, 2026", "March 24, 2026"]),
    "some with a time": changed(date=["15/01/2026", "03/02/2026 00:00", "24/03/2026"]),
    "compact dates": changed(date=["20260115", "20260203", "20260324"]),
    "serial dates": changed(date=["46037", "46056", "46105"]),
}


@pytest.mark.parametrize("content", VARIATIONS.values(), ids=VARIATIONS)
def test_a_variation_gives_the_clean_table(read, content):
    found = read(content)
    assert found.table == TABLE
    assert list(map(str, found.frame.dtypes)) == TYPES


def test_a_clean_file_needs_no_options_and_gets_no_notes(read):
    found = read("a,b\n1,x\n2.5,y\n", "plain.csv")
    assert found.remarks == []
    assert source.render(found.plan, "df").endswith("\ndf = pd.read_csv('plain.csv')")


def test_the_notes_say_what_was_done(read):
    found = read(GERMAN)
    for said in ("cp1252", "'Umsatz 2026", "'Summe'", "is a comma", "in €", "day first", "NA in"):
        assert said in found.said
    assert found.warning == ""


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ('a,b\n1,"say ""hi"", then\r\ngo"\n', [[1, 'say "hi", then\r\ngo']]),
        ('a,b\n1,"say \\"hi\\", then go"\n', [[1, 'say "hi", then go']]),
        ('a\tb\n1\t"Big" Joe\n2\t"Tiny\n3\tx\n', [[1, '"Big" Joe'], [2, '"Tiny'], [3, "x"]]),
        ('a,b\n1,5" pipe\n2,6" pipe\n', [[1, '5" pipe'], [2, '6" pipe']]),
        ("a,b\n1,x;y\n2,x;z\n", [[1, "x;y"], [2, "x;z"]]),
        ("a;b\n1,5;2,5\n3,5;4,5\n", [[1.5, 2.5], [3.5, 4.5]]),
        ("a,b\nNA,NA\nUS,5\nNone,-\n", [["NA", None], ["US", 5], ["None", None]]),
        ("a,b\nN/A,#DIV/0!\nx,2\n", [[None, None], ["x", 2]]),
        ("a,b\n1234567890123456789,1\n,2\n", [["1234567890123456789", 1], [None, 2]]),
        (
            "a,b\n+4915112345678,+5\n+12025550123,-5\n",
            [["+4915112345678", 5], ["+12025550123", -5]],
        ),
        ("a,b\n12.5%,TRUE\n50%,\n", [[0.125, True], [0.5, None]]),
        ('a,b\n"12,34,567.5",1.2.10\n5,1.2.11\n', [[1234567.5, "1.2.10"], [5, "1.2.11"]]),
        ("a;b\n1.234,5;1.2.3\n", [[1234.5, "1.2.3"]]),
        ("a,b\nShell,5\nTotal,9\nBP,3\n", [["Shell", 5], ["Total", 9], ["BP", 3]]),
        ("a,b\nx,1\ny,\nz,\n", [["x", 1], ["y", None], ["z", None]]),
        ("a,b\nred,green\nblue,cyan\n", [["red", "green"], ["blue", "cyan"]]),
        ("a,b\n", []),
        ("a,b\n,kg\nx,5\ny,6\n", [["x", 5], ["y", 6]]),
        ("a,b\nx,1201\ny,801\nTotal,2001\n", [["x", 1201], ["y", 801]]),
        ('a,b\n"1.234,50","1.200"\n', [[1234.5, 1200]]),
        ("Unit:,Sales\na,b\nx,y\n", [["x", "y"]]),
        ("a,b\n192.168.100.101,1.5\n10.0.0.1,2\n", [["192.168.100.101", 1.5], ["10.0.0.1", 2]]),
        ("a,b\n250.00,1E5\n08.4,2E3\n", [["250.00", "1E5"], ["08.4", "2E3"]]),
        ('a,b\nx," $ -   "\ny,"$1,200"\n', [["x", 0], ["y", 1200]]),
        ("a,b\nF,54\nM,97\nAll,151\n", [["F", 54], ["M", 97]]),
        (
            '"Konto:";"1.234,56 EUR";\n\n"a";"b";\n"x";"-1.200,00";\n"y";"2,10";\n',
            [["x", -1200], ["y", 2.1]],
        ),
        ("Konto;1;2\nVon;x;3\n\na;b\n1,5;x\n2,5;y\n", [[1.5, "x"], [2.5, "y"]]),
        ("a,b\n2026-01-01T10:00+02:00,1\n", [["2026-01-01 10:00:00+02:00", 1]]),
    ],
)
def test_values_are_read_as_they_are_meant(read, content, rows):
    assert read(content).table == [["a", "b"], *rows]


@pytest.mark.parametrize(
    ("content", "table"),
    [
        ("price\n1,5\n22,25\n", [["price"], [1.5], [22.25]]),
        ("name\nAnn Lee\nBo\n", [["name"], ["Ann Lee"], ["Bo"]]),
        ("land,2024,2025\nx,1,2\ny,5,3\n", [["land", "2024", "2025"], ["x", 1, 2], ["y", 5, 3]]),
        (",v\n0,5\n1,7\n", [["Unnamed: 0", "v"], [0, 5], [1, 7]]),
        ("a,a,a \n1,2,4\n", [["a", "a.1", "a.2"], [1, 2, 4]]),
        ("Report,Sales\nMade,2026-01-01\n\na,b\nx,1\ny,4\n", [["a", "b"], ["x", 1], ["y", 4]]),
        (
            ",2025,,2026,\nland,Q1,Q2,Q1,Q2\nx,1,2,3,4\n",
            [["land", "2025 Q1", "2025 Q2", "2026 Q1", "2026 Q2"], ["x", 1, 2, 3, 4]],
        ),
    ],
)
def test_the_header_is_found(read, content, table):
    assert read(content).table == table


@pytest.mark.parametrize(
    ("content", "rows", "said"),
    [
        ("d\n03/04/2026\n05/04/2026\n", [["2026-03-04"], ["2026-05-04"]], "the month first"),
        ("d;n\n03/04/2026;1,5\n", [["2026-04-03", 1.5]], "the day first"),
        ('a,n\nx,"1,234"\n', [["x", 1234]], "assumed to be a point"),
        ("a;n\nx;1,234\n", [["x", 1.234]], "assumed to be a comma"),
        ("Alien,1979\nUp,2009\n", [["Alien", 1979], ["Up", 2009]], "no header"),
        ("shop,1,2,3\nA,55,60,70\n", [["A", 55, 60, 70]], "assumed to be the header"),
        ('a,n\n"1,2",1.250\n', [[1.2, 1.25]], "'1.250' in 'n' has two readings"),
        ("d\n24-01-15\n24-01-16\n", [["2024-01-15"], ["2024-01-16"]], "the year first"),
        ("d\n15/03/40\n15/03/95\n", [["1940-03-15"], ["1995-03-15"]], "is 15 March 1940"),
        ('"m","c"\n"x",21,6\n"y",3,4\n', [["x", 21, 6], ["y", 3, 4]], "one name short"),
        ("x,5\ny,6\n", [["x", 5], ["y", 6]], "no header"),
        ("a,n\nx,1\nLee, Ann,2\ny,3\n", [["x", 1], ["y", 3]], "Row 3 ('Lee Ann 2') has more"),
        ("n\n1\nabout 2\n3\n", [["1"], ["about 2"], ["3"]], "also holds 'about 2'"),
        ("a,n\nx,$1\ny,€2\n", [["x", "$1"], ["y", "€2"]], "in one known way"),
        ("a;n\nx;1.5\ny;2,5\n", [["x", "1.5"], ["y", "2,5"]], "in one known way"),
        ("d\n31/01/2026\n01/31/2026\n", [["31/01/2026"], ["01/31/2026"]], "left as text"),
        ("a,n\nx,1\nTotal,7\n", [["x", 1]], "says 7 for 'n', but its rows add up to 1"),
        (
            "a,n\nx,1\ny,5\nz,2\nKaikki,8\n",
            [["x", 1], ["y", 5], ["z", 2], ["Kaikki", 8]],
            "a total",
        ),
        ("a,n\nNorth,1\nnorth,4\n", [["North", 1], ["north", 4]], "both 'North', 'north'"),
        ("a,n,m\nx,1,2\ny,4", [["x", 1, 2], ["y", 4, None]], "Row 3 ('y 4') has too few fields"),
        ("a\né\n".encode() + b"x\n" * 300_000 + b"\xff\n", None, "characters are damaged"),
    ],
    ids=lambda value: ascii(value[:20]) if value else "",
)
def test_what_is_assumed_or_doubtful_is_said(read, content, rows, said):
    found = read(content)
    assert rows is None or found.table[1:] == rows
    assert said in found.warning


@pytest.mark.parametrize(
    "content",
    [
        "id,title\n1,Alien\n2,Heat\n3,Total Recall\n4,Up\n",
        "title,director,year\nAlien,Scott,1979\nHeat,Mann,1995\nTotal Recall,,1990\n",
        "date,store,sales\n2024-01-01,Mission,120\n2024-01-01,SoMa,340\n",
        "item,n\n" + "".join(f"Soap,{n % 3}\nTea,1\nGum,1\nColgate Total,2\n" for n in range(9)),
        "qty,comment\n2,ok\n3,fine\n5,\n",
        "sample,lead,zinc\nS1,ND,ND\nS2,1.2,0.4\n",
        "zip\nK1A 0B1\n10001\n94105\n60601\n",
        "name,role,\nAnn,dev,\n\nCy,qa,remote\nDi,pm,\n",
        "name,role,,,\nAnn,dev,,,\nBob,ops,a,b,c\nCy,qa,,,\n",
        "name,,age\nAnn,x,unknown\nBob,y,30\n",
        "name,score,score\nAnn,absent,absent\nBob,5,3\n",
        "order,status,amount\n#1001,paid,10\n#1002,paid,20\n#1003,,\n",
        "sku,item,n\n11,Pen,1\n12,Ink,5\nA17,,\n",
        "item,n,m\nPen,1,1\nNote pad,,\n",
        "promo,region,off\nSpring,North,10\nSummer,South,15\nWinter,All,25\nFall,East,5\n",
        "day,shop,paid\nMon,Tea,10\nTue,Gum,15\nWed,TOTAL WINE,25\nThu,Ink,5\n",
        "day,shop,kind,paid\nMon,Tea,food,10\nTue,Gum,food,15\nWed,TOTAL,,40\n",
        "gram,motile\n-,-\n-,+\n",
    ],
)
def test_a_real_row_is_not_taken_for_a_title_a_unit_a_total_or_a_footnote(read, content):
    header, *rows = read(content).table
    assert (header[0], len(rows)) == (
        content.split()[0].split(",")[0],
        len([*filter(None, content.splitlines())]) - 1,
    )


@pytest.mark.parametrize(
    ("after_two", "after_four"),
    [
        ("N,Subtotal,400,17%", "S,Subtotal,450,13%\nTotal,,850,15%"),
        ("N Total,,400,", "S Total,,450,\nGrand Total,,850,\nAverage,,212.5,"),
        ("N,A Total,400,\nN Total,,400,", "S,B Total,450,\nS Total,,450,\nAll regions,,850,"),
        ("N Ergebnis,,401,", "S Ergebnis,,449,\nGesamtergebnis,,851,"),
        (",,400,", ",,450,\nTotal,,850,"),
        ("", "Overall,,850,16%"),
        ("", "Average,,212.5,\nTotal,,850,"),
    ],
)
def test_subtotals_and_averages_are_left_out(read, after_two, after_four):
    north, south = "N,Ann,100,10%\nN,Bob,300,20%", "S,Cy,200,12%\nS,Di,250,14%"
    found = read(f"land,rep,sales,margin\n{north}\n{after_two}\n{south}\n{after_four}\n")
    assert ([row[2] for row in found.table[1:]], found.warning) == ([100, 300, 200, 250], "")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "José Peña"),
        ("cp1252", "Größe – “©”"),
        ("cp1250", "Łódź Kraków Gdańsk"),
        ("cp1251", "Москва и Казань"),
        ("cp1253", "Αθήνα και Πάτρα"),
        ("cp1256", "القاهرة دبي"),
        ("cp932", "東京と大阪と名古屋"),
        ("gbk", "北京 上海 广州"),
        ("cp949", "서울 부산 대구"),
    ],
)
def test_a_legacy_encoding_is_recognised_and_named(read, encoding, text):
    found = read(f"city,n\n{text},1\n".encode(encoding))
    assert found.table[1] == [text, 1]
    assert f"not UTF-8, and was read as {found.reading.encoding}" in found.said


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1250", "Plzeň a České Budějovice"), ("cp850", "Köln")]
)
def test_an_encoding_that_is_mistaken_can_be_chosen_by_its_letters(read, encoding, text):
    content = f"city,n\n{text},1\n".encode(encoding)
    choice = next(each for each in read(content).choices if each.example.startswith(text[:5]))
    found = read(content, **choice.read_as)
    assert (found.table[1], found.remarks) == ([text, 1], [])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_that_the_detector_does_not_know_is_named(read, encoding):
    refusal = read(CLEAN.encode(encoding))
    assert (refusal.tables, encoding in refusal.warning) == ([], True)
    assert read(CLEAN.encode(encoding), **refusal.choices[0].read_as).table == TABLE


def test_pounds_are_numbers_even_if_their_sign_is_decoded_wrongly(read):
    content = "item,amount\n" + "Paper,£12.50\nOffice chair,£1200.00\n" * 9
    assert read(content.encode("cp1252")).frame["amount"].sum() == 9 * 1212.5


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "It is empty"),
        ("\n , \n", "only blanks"),
        (bytes(range(256)) * 9, "not text"),
        ("a,b\nLee, Ann,2\nLi, Bo,3\nz,4\n", "Row 2 ('Lee Ann 2'), and 1 more row, has more"),
        ("a," * 200_000, "200,001 columns, and the limit is 50,000"),
        ('a,b\n1,"open\n2,x\n3,"y"\n', "quotation mark in or after row 2"),
        ("<html><p>Sign in</p>", "web page"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_damaged_file_is_named_as_such(read, content, said):
    found = read(content)
    assert (found.tables, said in found.warning) == ([], True), found.warning


@pytest.mark.parametrize(
    ("content", "tables"),
    [
        ("a\tb\nx\t1\n", [[["a", "b"], ["x", 1]]]),
        ("t v\n 1 2.5\n10 3.5\n", [[["t", "v"], [1, 2.5], [10, 3.5]]]),
        (
            "name     age\nAnn Lee  31\nBo       4\n",
            [[["name", "age"], ["Ann Lee", 31], ["Bo", 4]]],
        ),
        ("Dear Ann, hello.\nIt rains, alas.\nYours, Bo\n", []),
        ("Buy milk.\nCall the bank about the card.\n", []),
    ],
)
def test_a_text_file_may_or_may_not_be_a_table(read, content, tables):
    found = read(content, "notes.txt")
    assert (found.tables, found.warning) == (tables, "")


def test_a_files_text_stays_text_in_the_code(read, capsys):
    names = ["'); print('ran'); ('", "{0}\\", "{}"]
    found = read(",".join(names) + "\n$1,$2,03/25/2026\n", 'it\'s {0} "x".csv')
    assert found.table == [names, [1, 2, "2026-03-25"]]
    assert capsys.readouterr().out == ""


def test_a_value_of_two_lines_that_looks_like_two_rows_stays_one(read):
    found = read('id,address\n1,"Main St\nBonn, DE"\n2,"High St\nYork, UK"\n')
    assert found.table[1:] == [[1, "Main St\nBonn, DE"], [2, "High St\nYork, UK"]]
