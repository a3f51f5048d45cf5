"""A chat loop that makes each question stand alone, as a search for its answer needs.

$ python examples/chat.py
Tell me about Edda Voss.
searching for: Tell me about Edda Voss.
Where does she live?
searching for: Where does Edda Voss live?
"""

import sys

import coref


def answer(question: str) -> str:
    """The place for your retriever and language model."""
    print(f"searching for: {question}", flush=True)
    return "Nothing was found."


def main() -> None:
    # A search loses more by a missed name than by a wrong one, so the threshold is low.
    conversation = coref.Resolver().conversation(markdown=True, threshold=0.3)
    for line in sys.stdin:
        question = conversation.push(line.strip(), speaker="user")
        # The next question may refer to something in this reply.
        conversation.push(answer(question.text), speaker="assistant")


if __name__ == "__main__":
    main()
