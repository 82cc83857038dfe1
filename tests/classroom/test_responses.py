import pypandoc
import pytest

from symreg import AssignmentError

RIGHT, WRONG = "Sxy/Sxx", "Sxx/Sxy"
PROMPTS = "What is the slope?", "Work out the intercept."


@pytest.fixture
def course(course):
    course.set(f'asks = "b1"\nprompt = "{PROMPTS[0]}"', f'asks = "b0"\nkind = "number"\nprompt = "{PROMPTS[1]}"')
    return course


def totals(course, responses):
    return {id: row["total"] for id, row in course.grade(responses).items()}


def test_google_forms(course):
    rows = [
        ["Timestamp", "Email Address", *PROMPTS, "Any comments?"],
        ["2026/03/05 1:03:11 PM GMT+9", "S1@example.edu", RIGHT, "1.5", ""],
        ["2026/03/05 11:00:00 AM GMT+9", "s1@example.edu", WRONG, "1.5", ""],
        ["2026/03/05 2:00:00 PM GMT+9", "002@example.edu", WRONG, "", ""],
        ["2026/03/05 2:00:00 PM GMT+9", "who@example.edu", RIGHT, "1.5", ""],
    ]
    assert totals(course, rows) == {"001": "2", "002": "0", "who@example.edu": ""}
    assert course.rows("grades.csv")[1]["Email Address"] == "002@example.edu"
    for notice in ("No response (1): 003", "Not on the roster (1)", "the last submission counts: 001", "Any comments?"):
        assert notice in course.said


def test_moodle(course):
    rows = [
        [
            "Surname",
            "First name",
            "Email address",
            "State",
            "Grade/10.00",
            "Response 1",
            "Right answer 1",
            "Response 2",
        ],
        ["김", "민수", "s1@example.edu", "Finished", "-", RIGHT, "-", "-"],
        ["김", "민수", "s1@example.edu", "In progress", "-", WRONG, "-", "-"],
        ["Overall average", "", "", "", "-", "", "", ""],
    ]
    assert totals(course, rows) == {"001": "1"}
    assert course.rows("grades.csv")[0]["First name"] == "민수" and "not matched" not in course.said


def test_canvas(course):
    rows = [
        [
            "name",
            "id",
            "sis_id",
            "attempt",
            f"7301: {PROMPTS[0]}",
            "1.0",
            f"7302: {PROMPTS[1]}",
            "1.0",
            "n correct",
            "score",
        ],
        ["A", "9051", "001", "2", RIGHT, "0.0", "1.5", "0.0", "0", "0.0"],
        ["A", "9051", "001", "1", WRONG, "0.0", "7", "0.0", "0", "0.0"],
    ]
    assert totals(course, rows) == {"001": "2"}
    assert course.rows("grades.csv")[0]["id"] == "9051" and "not matched" not in course.said


def test_what_cannot_be_matched_is_named_and_can_be_mapped(course):
    rows = [["Who?", "q1", "Cut"], ["typo", RIGHT, "1.5"]]
    with pytest.raises(AssignmentError, match=r'no column "student", only "Who\?"'):
        course.grade(rows)
    with course.source.open("a") as file:
        file.write('[students]\ntypo = "001"\n[columns]\nstudent = "Who?"\n')
        file.flush()
        with pytest.raises(AssignmentError, match=r'no column for q2\. Columns left unmatched: "Cut"'):
            course.grade(rows)
        file.write('q2 = "Cut"\n')
    assert totals(course, rows) == {"001": "2"}


def test_separators_inside_answers_do_not_mislead(course):
    long = "\n".join(["b1 = Sxy/Sxx; b1 = Sxy / Sxx"] * 9)
    assert totals(course, [["student", "q1", "q2"], ["001", long, "1.5"]]) == {"001": "2"}


def test_a_folder_of_text_word_and_pictures(course):
    folder = course.folder / "handed in"
    (folder / "002").mkdir(parents=True)
    word = "Q1: $b_1 = \\frac{\\sum (x_i - \\bar{x}) y_i}{\\sum (x_i - \\bar{x})^2}$\n\nQ2: b~0~ = 1.5"
    pypandoc.convert_text(word, "docx", "markdown", outputfile=folder / "001.docx")
    (folder / "002" / "q1.txt").write_text(RIGHT)
    (folder / "002" / "q2.jpg").write_bytes(b"\xff\xd8")
    (folder / "kim_003_55_homework.md").write_text(f"My homework\n\n## q1\n{WRONG}\n")
    (folder / ".DS_Store").write_bytes(b"\0")
    assert totals(course, folder) == {"001": "2", "002": "", "003": "0"}
    assert [row["answer"] for row in course.rows("review.csv")] == ["002/q2.jpg"]
