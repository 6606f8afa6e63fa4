"""A small transformer learns some sentences by predictive coding, and then remembers one that it is shown once."""

from indicant.learners.sequence import SequenceModel

known = ["the cat eats fish", "the cow eats grass", "the cat sleeps indoors", "the cow sleeps outdoors"]
sentences = [sentence.split() for sentence in known]
news = ["the", "owl", "eats", "mice"]

model = SequenceModel(word for sentence in [*sentences, news] for word in sentence)
losses = model.learn(sentences, steps=100)
print(f"the loss fell from {losses[0]:.2f} to {losses[-1]:.2f}")
print("the owl eats", model.predict(news[:3]))
model.observe(news)
print("told once: the owl eats", model.predict(news[:3]))
print("and still: the cow eats", model.predict(["the", "cow", "eats"]))
