"""Correlation matrices as they are printed."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from workbench import InputError, files

EXPECTED = [[1, 0.4, np.nan], [0.4, 1, -0.25], [np.nan, -0.25, 1]]
TABLES = {
    "percentages": ",a,b,c|a,100%,40%,|b,40%,100%,-25%|c,,-25%,100%",
    "percentages under ones": ";a;b;c|a;1|b;40,0 %;1|c;;−25 %;1",
    "spaced minus": ";a;b;c|a;1;0,4;|b;0,4;1;– 0,25|c;;- 0,25;1",
    "NA on the diagonal": "term,a,b,c|a,NA,0.4,NA|b,0.4,NA,-0.25|c,NA,-0.25,NA",
    "blank diagonal": ",a,b,c|a,,,|b,.4,,|c,,-.25,",
    "blank diagonal, upper": ",a,b,c|a,,.4,|b,,,-.25|c,,,",
    "blank diagonal, no labels": ",.4,|.4,,-.25|,-.25,",
    "dashes, no labels": "-|.4,-|,-.25,-",
    "crosses": ",a,b,c|a,X|b,.4,X|c,,-.25,X",
    "journal": "Variable,M,SD,1,2,3|1. a,6.9,1.2,—,,|2. b,3.4,0.8,.40**,—,|3. c,2.7,0.9,,-.25*,—|Note. * p < .05.",
    "title and notes": "Table 2|Means, standard deviations, and correlations|,Mean,S.D.,(1),(2),(3)|(1) a,6,1,1"
    "|(2) b,3,8,0.40***,1|(3) c,2,9,,−0.25†,1|Note: N = 120, two-tailed|** p < .01, * p < .05",
    "no last column": "Variable,M,SD,1,2|1. a,6.9,1.2,,|2. b,3.4,0.8,.40**,|3. c,2.7,0.9,,-.25",
    "no last column, ones": ",1,2|a,1,|b,.4,1|c,,-.25",
    "no first column": ",2.,3.|1. a,.40,|2. b,—,-.25|3. c,,—",
    "no first row or last column": ",a,b|b,.4,|c,,-.25",
    "no last row or first column": ",b,c|a,.4,|b,,-.25",
    "statistics below": ",1,2,3|1. a,-|2. b,.4,-|3. c,,-.25,-|M,6.9,3.4,2.7|SD,1.2,.8,.9",
    "statistics beside": ",a,b,c,N,Mean (SD)|a,1,,,40,6 (1)|b,.4,1,,40,3 (2)|c,,-.25,1,38,2 (1)",
    "reliabilities": ",1,2,3|1. a,(.85)|2. b,.40**,(.91)|3. c,ns,-.25,(.78)",
    "a column of numbers": "#,Risk,1,2,3|1,a,100%|2,b,40%,100%|3,c,,-25%,100%",
    "numbers out of order": ",3,1,2|1. a,,1,.4|2. b,-.25,.4,1|3. c,1,,-.25",
    "intervals": ',1,2,3|1. a,1|2. b,".40** [.21, .56]",1|3. c,,-.25 (.03),1',
    "p-values below": ",a,b,c|a,1|b,0.400*,1|,(0.010)|c,,-0.250,1|,,(0.200)",
    "SPSS": "Correlations|,,a,b,c|a,Pearson Correlation,1,.400**,|,Sig. (2-tailed),,.001,|,N,9,9,0"
    "|b,Pearson Correlation,.400**,1,-.250|,Sig. (2-tailed),.001,,.2|,N,9,9,9"
    "|c,Pearson Correlation,,-.250,1|,Sig. (2-tailed),,.2,|,N,0,9,9"
    "|**. Correlation is significant at the 0.01 level (2-tailed).",
    "sections": ",M,1,2,3|Predictors|1. a,6,—|2. b,3,.40**,—|Outcomes|3. c,2,,-.25*,—",
    "numbers, names and statistics": "No.,Variable,M,1,2,3|1,a,6,1|2,b,3,.4,1|3,c,2,,-.25,1",
    "statistics, no labels but numbers": ",M,SD,1,2,3|1,5,1,—|2,4,1,.4,—|3,3,1,,-.25,—",
    "one word below": ",a,b,c|a,1,.4,|b,.4,1,-.25|c,,-.25,1|Preliminary,,,",
    "a footnote": ",a,b,c|a,1,.4,|b,.4,1,-.25|c,,-.25,1|Source: pilot survey, 2024",
    "a footnote, no labels": "1,.4,|.4,1,-.25|,-.25,1|From the pilot survey",
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("exact", [False, True])
def test_printed_forms(saved, name, exact):
    matrix = files.read_matrix(saved(TABLES[name].replace("|", "\n")), exact=exact)
    values = matrix.values.astype(float)
    assert_array_equal(np.fmax(values, values.T), EXPECTED)
    assert "no labels" in name or [label[-1] for label in matrix.labels] == ["a", "b", "c"]
    assert matrix.notes or name in ("spaced minus",)


def test_what_was_skipped_is_said(saved):
    notes = " ".join(files.read_matrix(saved(TABLES["journal"].replace("|", "\n"))).notes)
    assert all(word in notes for word in ("'M', 'SD'", "stars", "Note.", "correlations"))


def test_variables_may_be_called_like_statistics(saved):
    for text in (",M,SD,N|M,4,1,|SD,1,5,2|N,,2,6", "M,SD,N|M,4,1,|SD,1,5,2|N,,2,6", "M,4,1,|SD,1,5,2|N,,2,6"):
        matrix = files.read_matrix(saved(text.replace("|", "\n")))
        assert (matrix.labels, matrix.values.diagonal().tolist()) == (("M", "SD", "N"), [4, 5, 6])


def test_a_blank_diagonal_among_covariances_stays_unknown(saved):
    assert np.isnan(files.read_matrix(saved(",a,b\na,,3\nb,3,\n")).values.diagonal()).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",M,SD,1,2|1. a,3,1,.85,|2. b,2,1,.40,.91", "variance, or a reliability"),
        (",,|.6,,|,.5,", "beside a blank diagonal"),
        (",.6,|,,.5|,,", "beside a blank diagonal"),
        ("a,b,c|,,|.6,,|,.5,", "beside a blank diagonal"),
        ("a,,,|b,.6,,|c,,.5,", "beside a blank diagonal"),
        (",a,b|a,100%,40|b,40,100%", "no % sign"),
        (";a;b|a;950;1.020|b;1.020;2.500", "thousands mark"),
    ],
)
def test_refusals(saved, text, message):
    with pytest.raises(InputError, match=message):
        files.read_matrix(saved(text.replace("|", "\n")))


@pytest.mark.parametrize(
    ("entry", "value", "decimals"),
    [("0.70", "7/10", 2), ("71%", "71/100", 2), ("7.1%", "71/1000", 3), ("1/3", "1/3", None), ("0", "0", 0)],
)
def test_printed_decimals(saved, entry, value, decimals):
    matrix = files.read_matrix(saved(f"1\n{entry},1\n"), exact=True)
    assert (matrix.values[1, 0], matrix.decimals) == (Fraction(value), decimals)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Größe", "Âge", "µm²", "€–°"])
def test_encodings(saved, encoding, name):
    text = f"\t{name}\tb\r\n{name}\t1\t–0.5\r\nb\t–0.5\t1\r\n"
    matrix = files.read_matrix(saved(text.encode(encoding)))
    assert (matrix.labels, matrix.values[0, 1]) == ((name, "b"), -0.5)


def test_a_raised_decimal_point(saved):
    assert files.read_matrix(saved(",a,b\na,1,\nb,−0·25,1\n")).values[1, 0] == -0.25
